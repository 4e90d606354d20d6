# cmake -DROOT=... -DOUTPUT=... -DFILES=a,b -P EmbedHeaders.cmake
# Writes the headers as C++ strings, so that a program can compile kernels wherever it is copied to.
string(REPLACE , ";" files "${FILES}")
set(table "")
foreach(file IN LISTS files)
  file(READ "${ROOT}/${file}" content)
  string(REGEX REPLACE "^(.*include|src/compat/dialects/(cuda|hip))/" "" name "${file}")
  string(APPEND table "{\"${name}\", R\"polygpu(${content})polygpu\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${table}")
