# Joins the C and C++ examples of Markdown pages into one file. An example that begins with an #include or with a
# function stands as it is; the others become the bodies of functions, and use the names of context.hpp.
BEGIN { print "#include \"context.hpp\"" >output }

/^```(c|cpp)$/ {
  is_inside = 1
  getline
  is_body = $0 !~ /^(#include|void |int main|__global__)/
  print ($0 ~ /mpi\.hpp/ ? "#if __has_include(<mpi.h>)" : "#if 1") >output
  if (is_body) print "void example_" NR "() {" >output
  print "#undef main\n#define main main_" NR "\n#line " FNR " \"" FILENAME "\"" >output
}

is_inside && /^```$/ {
  is_inside = 0
  print (is_body ? "}\n" : "") "#endif" >output
}

is_inside { print >output }
