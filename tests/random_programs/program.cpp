#include "program.hpp"

#include "common/text.hpp"

namespace random_programs {

using polygpu::text::concat;

std::string to_text(const RandomProgram& program) {
  std::string text = "machine:";
  for (const auto& [name, value] : program.machine.variables()) text += concat(' ', name, '=', value);
  if (program.machine.simulated.empty())
    text += concat(" as given, with ", program.machine.devices(), " devices");
  text += '\n';

  const auto add_script = [&](const std::string& title, const Script& script) {
    if (!script.empty()) text += title + ":\n";
    for (const Operation& operation : script) text += "  " + operation.text() + '\n';
  };
  for (std::size_t thread = 0; thread < program.threads.size(); ++thread)
    add_script(concat("thread ", thread), program.threads[thread]);
  add_script("health check", program.health_check);
  return text;
}

}  // namespace random_programs
