#include <filesystem>
#include <iterator>
#include <set>
#include <sstream>

#include "compiler/os/commands.hpp"
#include "compiler/ptx/matching.hpp"
#include "compiler/ptx/translation.hpp"
#include "support.hpp"

namespace {

namespace ptx = polygpu::ptx;

std::string in_function(const std::string& statements) {
  return "# 7 \"a.cu\"\nvoid f() {\n" + statements + "\n}\n";
}

std::string with_operands(const std::string& text) {
  return in_function("asm(R\"ptx(" + text + R"text()ptx" : "=r"(x) : "r"(y), "l"(z));)text");
}

/// The record of a GPU's results, and the trials that made it.
std::string trials_and_their_record() {
  std::string all;
  for (const auto& file : std::filesystem::directory_iterator(POLYGPU_PTX_TRIALS))
    all += polygpu::os::read_file(file.path());
  return all;
}

}  // namespace

TEST_CASE("each form of PTX in the table is among the trials that ran on a GPU", "[tools]") {
  std::string text = trials_and_their_record();
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view("\";%").find(letter) != std::string_view::npos; }, ' ');
  std::istringstream stream(text);
  const std::set<std::string> words(std::istream_iterator<std::string>(stream), {});
  for (const ptx::Form& form : ptx::forms()) {
    INFO(form.syntax);
    CHECK(std::ranges::any_of(
        words, [&](const std::string& word) { return ptx::match_name(form, word).has_value(); }));
  }
  for (const ptx::SpecialRegister& special : ptx::special_registers()) {
    INFO(special.name);
    const std::string name(special.name.substr(special.name.starts_with('%') ? 1 : 0));
    CHECK(words.contains(special.has_axes ? name + ".x" : name));
  }
}

TEST_CASE("PTX that is not translated is refused with its line and the reason", "[tools]") {
  const auto [text, reason] = GENERATE(table<std::string, std::string>({
      {"tex.1d.v4.s32.s32 {%0, _, _, _}, [%2, {%1}];",
       "the instruction 'tex.1d.v4.s32.s32' is not supported"},
      {"add.f32.f16 %0, %1, %1;", "the instruction 'add.f32.f16' is not supported"},
      {"cvt.rs.f16x2.f32 %0, %1, %1, %1;", "the instruction 'cvt.rs.f16x2.f32' is not supported"},
      {"fma.rz.bf16 %0, %1, %1, %1;", "the instruction 'fma.rz.bf16' is not supported"},
      {"wgmma.commit_group.sync.aligned;",
       "the instruction 'wgmma.commit_group.sync.aligned' is not supported"},
      {"add.u32 %0, %1;", "the instruction 'add.u32' is not supported with these operands"},
      {"ld.u32 %0, %2;", "the instruction 'ld.u32' is not supported with these operands"},
      {"mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0}, %1, %1, {%1};",
       "the instruction 'mma.sync.aligned.m8n8k16"},
      {"mov.u32 %0, %%clusterid.x;", "'%clusterid.x' is neither a register in scope nor a special register"},
      {"mov.u32 %0, %tid;", "'%tid' is neither"},
      {"{ .reg .u32 t<2>; } mov.u32 %0, t1;", "'t1' is neither"},
      {".reg .u32 t<2>; mov.u32 t2, 0;", "a result cannot go to 't2'"},
      {"vadd4.u32.u32.u32 %0, %1.b0123, %1, %1;", "'%1.b0123' is neither"},
      {"mov.u32 %0, %3;", "the asm statement has no operand %3"},
      {"mov.u32 %0, 09;", "'09' is no number"},
      {"bra elsewhere; { elsewhere: }", "the label 'elsewhere' must be in the same asm statement"},
      {".shared .u32 s;", "the directive '.shared' is not supported"},
      {".reg .b128 r;", "registers of 128 bits are not supported"},
      {"mov.u32 %0, 1; mov.u32 %0, (1", "expected ')' at the end"},
      {"mov.u32 %0, \"\\;", R"(expected an operand before '\"')"},
      {"mov.u32 %0, " + std::string(1000, '(') + ';', "an expression is nested too deeply"},
  }));
  INFO(text);
  CHECK(test::contains(ptx::translated(with_operands(text), ptx::Target::simulator),
                       "error(\"a.cu:8: inline PTX: " + reason));
}

TEST_CASE("some PTX is translated for the simulator alone", "[tools]") {
  const std::string text = GENERATE("exit;", "bar.arrive 1, 64;", "bar.sync 1, 64;", "mov.u32 %0, %nsmid;");
  INFO(text);
  CHECK(
      test::contains(ptx::translated(with_operands(text), ptx::Target::amd), "is not supported on AMD GPUs"));
  CHECK(!test::contains(ptx::translated(with_operands(text), ptx::Target::simulator), "error("));
}

TEST_CASE("a PTX register lasts as long as the C++ block that declares it", "[tools]") {
  const auto is_refused = [](const std::string& statements) {
    return test::contains(ptx::translated(in_function(statements), ptx::Target::simulator), "error(");
  };
  CHECK(!is_refused(R"(asm(".reg .u32 t;"); { asm("mov.u32 t, 1;"); })"));
  CHECK(is_refused(R"({ asm(".reg .u32 t;"); } asm("mov.u32 t, 1;");)"));
  CHECK(is_refused(R"(if (x) asm(".reg .u32 t;"); asm("mov.u32 t, 1;");)"));
  CHECK(is_refused(R"(asm("{ .reg .u32 t; }"); asm("mov.u32 t, 1;");)"));
}

TEST_CASE("assembly that is not PTX stays as it is", "[tools]") {
  const std::string text = in_function(GENERATE(
      R"(asm volatile("" : "+r"(x) : : "memory");)", R"(asm("pause; jmp .L1");)",
      R"(asm("1: lock; incl %0" : "+m"(x));)",
      R"(asm("{vex} vpdpbusd %0, %1, %2;" : "+x"(a) : "x"(b), "x"(c));)", R"(asm(".byte 0x0f; .byte 0x31");)",
      R"(asm("s_waitcnt vmcnt(0); v_add_f32 %0, %1, 1.0" : "=v"(x) : "v"(y));)",
      R"(unsigned g(unsigned*) __asm("llvm.amdgcn.atomic.inc.i32");)",
      R"(asm goto("jmp %l0;" : : : : away);)"));
  CHECK(!ptx::has_ptx(polygpu::source::Code(text)));
  CHECK(ptx::translated(text, ptx::Target::amd) == text);
}

TEST_CASE("damaged PTX keeps every line and bracket in its place", "[tools]") {
  const std::string sound =
      "{\n.reg .pred p; .reg .v2 .b32 v; .reg .b32 r<3>, s;\nagain: setp.lt.and.u32 p|_, %1, (1 << 3) + 0x2, "
      "!p; // why\n"
      "@!p ld.shared.v2.b32 v, [%2+-8]; vadd.u32.u32.u32 r2, v.x, r1.b2;\n"
      "mov.b64 {%0, _}, 0d3FF0000000000000; /* so */ add.f32 r0, -1.5e-3, %tid.x; @p bra again;\n}";
  REQUIRE(!test::contains(ptx::translated(with_operands(sound), ptx::Target::simulator), "error("));
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string damaged = sound;
    for (int change = 0; change <= round % 3; ++change)
      damaged.replace(random() % damaged.size(), random() % 3, sound, random() % sound.size(), random() % 4);
    INFO(damaged);
    const std::string before = with_operands(damaged),
                      after = ptx::translated(before, ptx::Target::simulator);
    REQUIRE(std::ranges::count(after, '\n') == std::ranges::count(before, '\n'));
    const polygpu::source::Code code(after);
    REQUIRE(code.reads(code.partner(code.size() - 1) - 3, {"f", "(", ")"}));
  }
}
