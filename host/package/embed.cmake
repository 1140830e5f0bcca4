# Writes the tables that embedded.h declares. Takes ROOT, FILES (separated by commas) and OUTPUT.
string(REPLACE "," ";" files "${FILES}")
set(arrays "")
set(rows "")
set(tasks "")
foreach(path IN LISTS files)
  string(MAKE_C_IDENTIFIER "${path}" name)
  file(READ "${ROOT}/${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", (const char *)${name}},\n")
  if(path MATCHES "^kernels/tasks/(.*)\\.c$")
    string(APPEND tasks "\"${CMAKE_MATCH_1}\", ")
  endif()
endforeach()
file(WRITE "${OUTPUT}" "#include \"host/base/embedded.h\"\n${arrays}"
  "const embedded_file embedded_files[] = {\n${rows}    {NULL, NULL}};\n"
  "const char *const built_in_tasks[] = {${tasks}NULL};\n")
