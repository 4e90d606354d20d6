# Writes what polygpu-port knows, from the files by which programs are built and our headers are checked.
set(tables "${PROJECT_BINARY_DIR}/port")
set(compat "${PROJECT_SOURCE_DIR}/src/compat")
get_property(forwarders GLOBAL PROPERTY POLYGPU_FORWARDERS)

function(write_strings name)
  list(JOIN ARGN "\",\n\"" strings)
  file(CONFIGURE OUTPUT "${tables}/${name}.inc" CONTENT "\"${strings}\"\n")
endfunction()

# The headers that we stand in for, each beneath the folder of its dialect.
file(GLOB_RECURSE written RELATIVE "${compat}/dialects" "${compat}/dialects/*")
file(GLOB_RECURSE generated RELATIVE "${forwarders}" "${forwarders}/*")
write_strings(our_headers ${written} ${generated})

# The words that our headers spell out, and that could be a vendor's.
file(GLOB_RECURSE headers "${compat}/*.h" "${compat}/*.hpp" "${compat}/*.inc" "${PROJECT_SOURCE_DIR}/backends/sim/include/*")
list(FILTER headers INCLUDE REGEX "/(src/compat/[a-z]+|backends/sim)/include/|/src/compat/dialects/")
read_words(words ${headers})
get_property(renamed GLOBAL PROPERTY POLYGPU_RENAMED_FOR_HIP)
list(FILTER words INCLUDE REGEX "^(_|cu|CU|hip|HIP|nccl|nv|NV|roc|ROC|surf|tex)")
write_strings(our_words ${words} ${renamed})

# Each line of missing_names.toml becomes a statement.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${compat}/missing_names.toml")
file(READ "${compat}/missing_names.toml" list)
string(REGEX REPLACE "\n(#|version)[^\n]*" "" list "\n${list}")
string(REGEX REPLACE "\"\"\"([^\"]*)\"\"\"" "R\"(\\1)\"" list "${list}")
string(REGEX REPLACE "\n\\[\\[([a-z_]+)\\]\\]" "\nstart_group(\\1)" list "${list}")
string(REGEX REPLACE "\n(headers|platforms) = \\[([^\n]*)\\]" "\n.\\1({\\2})" list "${list}")
string(REGEX REPLACE "\n(names|only_in[^ ]*) = (R?\"[^\"]*\")" "\n.names(\\2)" list "${list}")
string(REGEX REPLACE "\nreason = ([^\n]*)" "\n.reason(\\1)" list "${list}")
string(REPLACE "\nstart_group" ";\nstart_group" list "${list};\n")
file(CONFIGURE OUTPUT "${tables}/missing.inc" CONTENT "${list}" @ONLY)
