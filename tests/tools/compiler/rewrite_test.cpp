#include "compiler/rewrite/rewrite.hpp"
#include "compiler/rewrite/run_time_source.hpp"

#include "compiler/source/code.hpp"
#include "support.hpp"

namespace {

using TextDice = std::mt19937;

const std::vector<std::string> plain_pieces{"a",
                                            "b1",
                                            "operator<<<T>",
                                            "x << y",
                                            "v<w<z<int>>>(1)",
                                            "(",
                                            ")",
                                            "[",
                                            "]",
                                            "{",
                                            "}",
                                            ";",
                                            ",",
                                            "::",
                                            "\n",
                                            "\r\n",
                                            "template",
                                            "static",
                                            "extern",
                                            "while",
                                            "printf",
                                            "asm",
                                            "=",
                                            "*",
                                            "1'000",
                                            "'\"'",
                                            "'<'",
                                            R"("k<<<1, 1>>>() \" __global__")",
                                            "R\"x(\")\" k<<<1,\n1>>>())x\"",
                                            "/* k<<<1, 1>>>() \xe9 */",
                                            "// __device__ \\\n k<<<1, 1>>>()\n",
                                            "\n# 7 \"a b.cu\"\n"};
const std::vector<std::string> device_pieces{"<",
                                             ">",
                                             "<<<",
                                             ">>>",
                                             ">>>(",
                                             "__global__",
                                             "__device__",
                                             "__host__",
                                             "__shared__",
                                             "__constant__",
                                             "__managed__",
                                             "void k(int n)",
                                             "operator",
                                             "volatile",
                                             ":",
                                             "\"",
                                             "/*",
                                             "R\"(",
                                             "\\",
                                             "struct",
                                             "__attribute__",
                                             "...",
                                             std::string(1, '\0')};

std::string pick(TextDice& random, const std::vector<std::string>& choices) {
  return choices[random() % choices.size()];
}

std::string soup(TextDice& random, bool with_device_code) {
  std::string text;
  for (std::size_t count = random() % 40; count > 0; --count)
    text += pick(random, with_device_code && random() % 2 == 0 ? device_pieces : plain_pieces) + ' ';
  return text;
}

std::string without_blanks(const std::string& text) {
  std::string joined;
  for (const polygpu::source::Token& token : polygpu::source::tokenize(text)) joined += token.text;
  return joined;
}

}  // namespace

TEST_CASE("the rewriter leaves text without a launch unchanged", "[tools]") {
  TextDice random(1);
  for (int round = 0; round < 3000; ++round) {
    const std::string text = soup(random, false);
    if (polygpu::rewrite::for_simulator(text) != text) FAIL(text);
    if (polygpu::rewrite::with_device_side(text, text) != text) FAIL(text);
  }
  CHECK(polygpu::rewrite::for_simulator("").empty());
}

TEST_CASE("the rewriter takes any text, and keeps its lines", "[tools]") {
  TextDice random(2);
  for (int round = 0; round < 10000; ++round) {
    const std::string text = soup(random, true);
    const auto lines = [](const std::string& some) { return std::ranges::count(some, '\n'); };
    // A literal of several lines may be repeated, or moved, with a kernel's name.
    if (lines(polygpu::rewrite::for_simulator(text)) != lines(text) && !test::contains(text, "R\"") &&
        !test::contains(text, "\\"))
      FAIL(text);
    REQUIRE_NOTHROW(polygpu::rewrite::with_device_side(text, soup(random, true)));
  }
}

TEST_CASE("a launch becomes a call beside its configuration, however it is spelled", "[tools]") {
  TextDice random(3);
  for (int round = 0; round < 2000; ++round) {
    const auto gap = [&] { return pick(random, {"", " ", "\n", " /* >>> */ ", " // (\r\n"}); };
    const std::string before = pick(random, {";", "if (a < b)", "else", "return", "x ? f() :", "case 1:", "{",
                                             "(void)", "for (;;)"}) +
                               ' ';
    const std::string kernel =
        pick(random, {"k", "::k", "a::b::k", "k<int>", "k<a<b<c>>, (1 > 2)>", "k<1 << 2>", "T::template k<U>",
                      "s<T>::k", "(k)", "(*p)", "table[i][j]", "o.f", "p->q[1].f", "pick(1)"});
    const std::string configuration = pick(random, {"1, 2", "n >> 1, dim3(1, 2), 0, s[i]", "a < b ? 1 : 2, 3",
                                                    "f<g<h<int>>>(1), 2", "1, size<int>"});
    const std::string arguments = pick(random, {"", "a, {1, 2}", "\">>>(\", f(g(1))", "[] { return 1; }"});
    const std::string chevrons =
        pick(random, {"<<<", "<< <"}) + gap() + configuration + gap() + pick(random, {">>>", ">> >"});
    const std::string text = before + kernel + gap() + chevrons + gap() + '(' + arguments + ");";
    INFO(text);
    REQUIRE(without_blanks(polygpu::rewrite::for_simulator(text)) ==
            without_blanks(before + "(::polygpu::sim::Launch(" + configuration + "), " + kernel + '(' +
                           arguments + "));"));
  }
}

TEST_CASE("device variables are told from functions", "[tools]") {
  const auto is_variable = [](const std::string& declaration) {
    return test::contains(polygpu::rewrite::for_simulator(declaration), "Declaration(v_polygpu,");
  };
  for (const char* variable :
       {"__device__ int v;", "int __device__ v(5);", "static __constant__ a::b<c, d> u, *v[2] = {};",
        "__device__ int (*v[3])(int);", "__device__ struct { int x; } v;",
        "__device__ int v __attribute__((aligned(8)));", "__constant__ const float v[] = {1};",
        "__device__ void f() { static int v; }"}) {
    INFO(variable);
    CHECK(is_variable(variable));
  }
  for (const char* other : {"__device__ int v();", "__device__ T v(T t) { return t; }",
                            "extern __device__ int v;", "__device__ constexpr int v = 1;",
                            "__device__ __shared__ int v;", "auto f = [v] __device__(int) { return v; };",
                            "struct v { __device__ v() : a{1}, b(2) {} __device__ int operator[](int); };",
                            "void f() { static int v; }"}) {
    INFO(other);
    CHECK(!is_variable(other));
  }
}

TEST_CASE("a declaration of the device's pass is taken, unless the host needs its own of that name",
          "[tools]") {
  const auto merged = [](const std::string& host, const std::string& device) {
    const auto pass = [](const std::string& middle) {
      return "# 1 \"a.cu\"\nint a;\n" + middle + "\n# 9 \"a.cu\"\nint z;\n";
    };
    const std::string text = polygpu::rewrite::with_device_side(pass(host), pass(device));
    const polygpu::source::Code code(text);
    return code.spelling({3, code.size() - 4});
  };
  CHECK(merged("", "namespace n { using T = int; }") == "namespace n { using T = int; }");
  const auto chosen_for = [&](const std::string& user) {
    const std::string use = "\n# 5 \"a.cu\"\n" + user;
    return merged("struct S { int host; };" + use, "\nstruct S { int device; };" + use);
  };
  CHECK(chosen_for("void f() { S s; }") == "struct S { int host; }; void f() { S s; }");
  CHECK(chosen_for("__device__ void f() { S s; }") ==
        "struct S { int device; }; __device__ void f() { S s; }");
  CHECK(merged("int exported = 1;", "\nint exported = 2;") == "int exported = 1;");
  for (const std::string head : {"template <> int f<1>()", "int operator-(S)"})
    CHECK(merged(head + " { return 1; }", '\n' + head + " { return 2; }") == head + " { return 1; }");
  CHECK(merged("using std::f;", "\n__device__ int f() { return 1; }") == "using std::f;");
  CHECK(merged("template <class T> void f() noexcept {\n\n}",
               "template <class T> void f() noexcept {\nint b;\n}") ==
        "template <class T> void f() noexcept { }");
  // Only CCCL's tunings follow the device.
  CHECK(merged("int n = 0;", "int n = 900;") == "int n = 0;");
  const std::string in_cub = "# 1 \"/include/cub/util.cuh\" 3\n";
  CHECK(merged(in_cub + "int n = 0;", in_cub + "int n = 900;") == "int n = 900;");
  const std::string follower = "\n# 8 \"/include/cub/util.cuh\"\nint y;";
  CHECK(merged(in_cub + "using PtxPolicy = Policy350;" + follower,
               in_cub + "\nusing PtxPolicy = Policy600;" + follower) ==
        "using PtxPolicy = Policy600; int y;");
}

TEST_CASE("run-time source keeps the names that it shares with the library", "[tools]") {
  const std::string before =
      "# 1 \"/usr/include/a.h\" 1 3\ntypedef long int64_t; extern int select(int);\n"
      "extern char* index(char*); inline int max(int);\n# 1 \"mine.cu\"\n";
  const auto apart = [&](const std::string& source) {
    return polygpu::rewrite::with_own_library_apart(before + source).substr(before.size());
  };
  CHECK(apart("typedef long long int64_t; int64_t a; std::int64_t b;") ==
        "typedef long long polygpu_own_int64_t; polygpu_own_int64_t a; std::int64_t b;");
  CHECK(apart("__device__ int index; extern \"C\" { __global__ void select() { ++index; } }") ==
        "__device__ int polygpu_own_index; extern \"C\" { __global__ void polygpu_own_select() { "
        "++polygpu_own_index; } }");
  for (const char* kept :
       {"typedef int other_t; namespace n { typedef int int64_t; }",
        "__global__ void select(float*) { int index; } extern \"C\" __global__ void max() {}",
        "namespace std { template <> struct hash<A> {}; }"})
    CHECK(apart(kept) == kept);
}

TEST_CASE("functions with no qualifier can be made device functions", "[tools]") {
  CHECK(polygpu::rewrite::with_device_as_default(
            "struct S { public: S() : a{1}, b(2) {} template <class T> T f() const { if (a) {} } };\n"
            "int x[] = {g(1)}; enum E { e }; __global__ void k() {}") ==
        "struct S { public: __device__ S() : a{1}, b(2) {} template <class T> __device__ T f() const { if "
        "(a) {} } };\n"
        "int x[] = {g(1)}; enum E { e }; __global__ void k() {}");
}
