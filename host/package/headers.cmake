# Lays out the public headers, all under stampede/: task.h finds the shared arithmetic beside itself,
# and a built-in task is <stampede/tasks/NAME.c>. Another project's build gets a copy of that layout,
# so that the checkout is not on its include path. Sets public_headers to the folder to search.
if(inside_another)
  set(public_headers ${PROJECT_BINARY_DIR}/include)
else()
  set(public_headers ${PROJECT_SOURCE_DIR}/include)
endif()

file(GLOB headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  include/stampede/*.h kernels/base/*.h kernels/tasks/*.[ch])
list(REMOVE_ITEM headers kernels/base/lanes.h)
if(STAMPEDE_RUNTIME_ONLY)
  list(REMOVE_ITEM headers include/stampede/compute.h include/stampede/train.h)
endif()

foreach(header IN LISTS headers)
  string(REPLACE include/stampede/ "" place ${header})
  string(REPLACE kernels/tasks/ tasks/ place ${place})
  if(inside_another)
    configure_file(${header} ${public_headers}/stampede/${place} COPYONLY)
  endif()
  if(STAMPEDE_INSTALL)
    get_filename_component(folder stampede/${place} DIRECTORY)
    install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
  endif()
endforeach()
