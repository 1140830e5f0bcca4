# Installs the program, its example configs and its manual, and the man page and completions, which
# the program writes from its own tables.
if(NOT STAMPEDE_INSTALL)
  return()
endif()
set(made ${PROJECT_BINARY_DIR}/package-parts)
set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS stampede)
install(FILES README.md DESTINATION ${manual})
install(DIRECTORY docs DESTINATION ${manual} REGEX "/(addons|\\.godot|[^/]*\\.uid)$" EXCLUDE)
file(GLOB pages docs/*/*.md)
foreach(page IN LISTS pages)
  file(READ ${page} content)
  string(REGEX MATCHALL
    "\\(\\.\\./\\.\\./(host|tests|kernels/base|kernels/controllers)/[^)#]+" links "${content}")
  foreach(link IN LISTS links)
    string(REPLACE "(../../" "" source ${link})
    get_filename_component(folder ${source} DIRECTORY)
    install(FILES ${source} DESTINATION ${manual}/${folder})
  endforeach()
endforeach()

# A zip has no links, so it is laid out as the checkout is.
if(WIN32)
  install(DIRECTORY configs DESTINATION .)
  install(DIRECTORY kernels/tasks DESTINATION kernels)
  if(STAMPEDE_LICENCES)
    install(DIRECTORY ${STAMPEDE_LICENCES}/ DESTINATION licences)
  endif()
  return()
endif()
install(DIRECTORY configs DESTINATION ${data}/stampede)

# The manual's links expect the checkout's folders beside docs/.
function(stampede_manual_link name target)
  get_filename_component(folder /${name} DIRECTORY)
  file(RELATIVE_PATH relative ${CMAKE_INSTALL_FULL_DATADIR}/doc/stampede${folder} ${target})
  file(MAKE_DIRECTORY ${made}${folder})
  file(CREATE_LINK ${relative} ${made}/${name} SYMBOLIC)
  install(FILES ${made}/${name} DESTINATION ${manual}${folder})
endfunction()
stampede_manual_link(configs ${CMAKE_INSTALL_FULL_DATADIR}/stampede/configs)
stampede_manual_link(include/stampede ${CMAKE_INSTALL_FULL_INCLUDEDIR}/stampede)
stampede_manual_link(kernels/tasks ${CMAKE_INSTALL_FULL_INCLUDEDIR}/stampede/tasks)

add_custom_command(OUTPUT ${made}/stampede.1.gz ${made}/bash ${made}/zsh ${made}/fish
  COMMAND stampede help bash > bash
  COMMAND stampede help zsh > zsh
  COMMAND stampede help fish > fish
  COMMAND stampede help man > stampede.1
  COMMAND gzip -9nf stampede.1
  DEPENDS stampede WORKING_DIRECTORY ${made} COMMENT "Writing the man page and completions" VERBATIM)
add_custom_target(stampede_manual ALL DEPENDS ${made}/stampede.1.gz)
install(FILES ${made}/stampede.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/bash DESTINATION ${data}/bash-completion/completions RENAME stampede)
install(FILES ${made}/fish DESTINATION ${data}/fish/vendor_completions.d RENAME stampede.fish)
# Debian's zsh searches the first under /usr, and other builds the second.
install(FILES ${made}/zsh DESTINATION ${data}/zsh/vendor-completions RENAME _stampede)
install(FILES ${made}/zsh DESTINATION ${data}/zsh/site-functions RENAME _stampede)
