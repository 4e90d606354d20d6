# Joins the shorter C++ examples of Markdown pages into one file, where they use the names of context.hpp. One that
# begins with a function stands as it is, and the others become the bodies of functions. An example whose first line
# names a file is a whole program, which follow_manual.py builds.
BEGIN { print "#include \"context.hpp\"" >output }

/^```cpp$/ {
  getline
  if ($0 ~ /^\/\/ [a-z_0-9]+\.[a-z]+$/) next
  is_inside = 1
  is_body = $0 !~ /^(void |__global__)/
  if (is_body) print "void example_" NR "() {" >output
  print "#line " FNR " \"" FILENAME "\"" >output
}

is_inside && /^```$/ {
  is_inside = 0
  if (is_body) print "}" >output
}

is_inside { print >output }
