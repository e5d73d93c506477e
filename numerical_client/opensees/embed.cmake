# Writes `output`, which defines each name of workers.hpp as the bytes of the file given for it.
set(source "#include \"numerical_client/opensees/workers.hpp\"\n")
foreach(name IN ITEMS python_worker tcl_worker tcl_fork_library)
  file(SIZE ${${name}} size)
  file(READ ${${name}} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  string(APPEND source "const std::string_view seam::opensees::${name}{\"${bytes}\", ${size}};\n")
endforeach()
file(WRITE ${output} "${source}")
