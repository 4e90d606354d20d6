# cmake -DROOT=... -DOUTPUT=... -DFILES=a,b -DFORWARDERS=c,d -P EmbedHeaders.cmake
# Writes the headers as C++ strings, so that a program can compile kernels wherever it is copied to. FORWARDERS are
# folders of more headers, which the build writes only after it has listed the FILES.
string(REPLACE , ";" files "${FILES}")
string(REPLACE , ";" forwarders "${FORWARDERS}")
set(table "")

function(embed file name)
  file(READ "${file}" content)
  set(table "${table}{\"${name}\", R\"polygpu(${content})polygpu\"},\n" PARENT_SCOPE)
endfunction()

foreach(file IN LISTS files)
  string(REGEX REPLACE "^(.*include|src/compat/dialects/[a-z]+)/" "" name "${file}")
  embed("${ROOT}/${file}" ${name})
endforeach()
foreach(folder IN LISTS forwarders)
  file(GLOB_RECURSE names RELATIVE "${folder}" "${folder}/*")
  list(FILTER names EXCLUDE REGEX "^(hipcub|thrust)/")
  foreach(name IN LISTS names)
    embed("${folder}/${name}" ${name})
  endforeach()
endforeach()
file(WRITE "${OUTPUT}" "${table}")
