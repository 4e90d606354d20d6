#include <random>

#include "compiler/driver/package.hpp"
#include "compiler/driver/request.hpp"
#include "compiler/driver/words.hpp"
#include "compiler/os/module_image.hpp"
#include "support.hpp"

namespace {

namespace driver = polygpu::driver;
using driver::Command;

std::vector<driver::Language> languages_of(const driver::Request& request) {
  std::vector<driver::Language> languages;
  for (const driver::Input& input : request.inputs) {
    if (const auto* source = std::get_if<driver::Source>(&input)) languages.push_back(source->language);
  }
  return languages;
}

/// With the paths of the sources.
Command link_line_of(const driver::Request& request) {
  Command line;
  for (const driver::Input& input : request.inputs) {
    const auto* source = std::get_if<driver::Source>(&input);
    line.push_back(source != nullptr ? source->path : std::get<std::string>(input));
  }
  return line;
}

template <class Read>
bool is_refused_for(std::string_view cause, Read read, const Command& arguments) {
  try {
    read(arguments);
  } catch (const driver::UsageError& error) {
    return std::string_view(error.what()).find(cause) != std::string_view::npos;
  }
  return false;
}

}  // namespace

// The expected values are those that nvcc 13.0 shows with -dryrun.
TEST_CASE("nvcc's lists are cut as nvcc cuts them", "[tools]") {
  const auto request =
      driver::read_nvcc_command({"a.cu", "-DA=1,X=2", R"(-DY="a,b")", R"(-DZ=f(1\,2))", R"(-DQ=\"a\")",
                                 "--define-macro=W", R"(-I"a b",c)", "-Xcompiler", R"(-Wl\,-x,-O2)",
                                 "--compiler-options=-fPIC -Wall", "-Xcompiler", R"(,"-g","-m64")"});
  CHECK(request.preprocessor_options == Command{"-D", "A=1", "-D", "X=2", "-D", R"(Y="a,b")", "-D",
                                                "Z=f(1,2)", "-D", R"(Q="a")", "-D", "W", "-I", "a b", "-I",
                                                "c"});
  CHECK(request.host_options == Command{"-Wl,-x", "-O2", "-fPIC", "-Wall", "-g", "-m64"});
}

TEST_CASE("nvcc's options have a long and a short form, and stand in any order", "[tools]") {
  for (const Command& arguments :
       {Command{"-dc", "-arch=sm_80", "-std=c++14", "-ofile", "-lm", "-x", "cu", "a.cpp"},
        Command{"a.cpp", "--x=cu", "--library", "m", "--output-file", "file", "--std", "c++14", "--compile",
                "-rdc=true", "--generate-code=arch=compute_80,code=[compute_80,sm_86]"}}) {
    const auto request = driver::read_nvcc_command(arguments);
    CHECK(request.goal == driver::Goal::objects);
    CHECK(request.is_separable);
    CHECK(request.nvidia_architectures == std::vector{80});
    CHECK(request.standard == "c++14");
    CHECK(request.output == "file");
    CHECK(languages_of(request) == std::vector{driver::Language::cuda});
    CHECK(link_line_of(request) == Command{"-Wl,--start-group", "a.cpp", "-lm", "-Wl,--end-group"});
  }
}

TEST_CASE("a wrong option for a compiler is refused by name", "[tools]") {
  const auto nvcc = driver::read_nvcc_command;
  CHECK(is_refused_for("'-Wall'", nvcc, {"a.cu", "-Wall"}));
  CHECK(is_refused_for("'-typo'", nvcc, {"a.cu", "-typo"}));
  CHECK(is_refused_for("'gfx942' is not a value of -arch", nvcc, {"a.cu", "-arch=gfx942"}));
  CHECK(is_refused_for("'yes' is not a value of -rdc", nvcc, {"a.cu", "-rdc=yes"}));
  CHECK(is_refused_for("'32' is not a value of -m", nvcc, {"a.cu", "-m32"}));
  CHECK(is_refused_for("-ccbin needs a value", nvcc, {"a.cu", "-ccbin"}));
  CHECK(is_refused_for("'a.txt' is not a source", nvcc, {"a.txt"}));
  CHECK(is_refused_for("no input files", nvcc, {"-c"}));
  CHECK(is_refused_for("'absent'", nvcc, {"-optf", "absent"}));
  CHECK(nvcc({"a.cu", "-march=native", "-forward-unknown-to-host-compiler"}).host_options ==
        Command{"-march=native"});

  const auto hipcc = driver::read_hipcc_command;
  CHECK(is_refused_for("'sm_80' is not a value of --offload-arch", hipcc, {"a.hip", "--offload-arch=sm_80"}));
  CHECK(is_refused_for("'fortran' is not a value of -x", hipcc, {"-x", "fortran", "a.f"}));

  const polygpu::os::Scratch scratch;
  const std::string circle = scratch / "circle";
  polygpu::os::write_file(circle, '@' + circle);
  CHECK(is_refused_for("leads back to itself", hipcc, {'@' + circle}));
}

TEST_CASE("hipcc takes C++ files for HIP, and clang does not", "[tools]") {
  using enum driver::Language;
  const Command files{"a.cpp", "b.c", "c.hip", "-x", "c++", "d.cpp", "-xnone", "e.cu"};
  CHECK(languages_of(driver::read_hipcc_command(files)) == std::vector{hip, c, hip, cxx, hip});
  CHECK(languages_of(driver::read_clang_command(files).value_or(driver::Request{})) ==
        std::vector{cxx, c, hip, cxx, hip});
  CHECK_FALSE(driver::read_clang_command({"-x", "c++-header", "-c", "a.hpp"}));

  const Command link{"a.o", "-Wl,--whole-archive", "-lone", "-Xlinker", "--no-whole-archive", "b.a"};
  CHECK(link_line_of(driver::read_hipcc_command(link)) == link);
}

TEST_CASE("any words come back from a shell's line, and no command line crashes a driver", "[tools]") {
  const std::vector<std::string> pieces{
      "-", "--", "D",  "x", "o",   "arch", "gencode", "Xcompiler",      "=", ",",   "\\", "\"",
      "'", " ",  "\n", "$", "sm_", "9",    "a.cu",    "-offload-arch=", "M", "\xe9"};
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    Command words(random() % 5);
    for (std::string& word : words) {
      for (auto count = random() % 5; count > 0; --count) word += pieces[random() % pieces.size()];
    }
    if (driver::shell_words(driver::shell_line(words)) != words) FAIL(driver::shell_line(words));
    // Any other exception fails the test.
    static_cast<void>(is_refused_for("", driver::read_nvcc_command, words));
    static_cast<void>(is_refused_for("", driver::read_hipcc_command, words));
  }
  SUCCEED();
}

TEST_CASE("a package's settings have a version", "[tools]") {
  const driver::Package package("version=1\nplatform=hip\nruntime=-L{package}/lib\nruntime=-DA=1\n", "/here");
  CHECK(package.target() == driver::Target::amd);
  CHECK(package.all("runtime") == Command{"-L/here/lib", "-DA=1"});
  CHECK_THROWS(package.one("runtime"));
  CHECK_THROWS(driver::Package("version=2\n", "/here"));
}

TEST_CASE("a module's image is a string that gives any bytes back, and is refused unless it is whole",
          "[tools]") {
  namespace os = polygpu::os;
  std::string code;
  for (const char byte : {'\0', '\xff', '\n', 'a', '\0', '\x80'}) {
    const std::string image = os::pack({"sim", code += byte});
    CHECK(os::unpack(image.c_str()).code == code);
    CHECK(os::unpack(image.c_str()).target == "sim");
    for (std::size_t size = os::module_image_mark.size(); size + 1 < image.size(); ++size)
      CHECK_THROWS_AS(os::unpack(image.substr(0, size).c_str()), os::DamagedImage);
  }
}
