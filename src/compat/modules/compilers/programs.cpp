#include "compat/modules/compilers/programs.hpp"

#include <memory>
#include <new>

#include "common/text.hpp"
#include "compat/modules/compilers/options.hpp"
#include "compat/modules/known_handles.hpp"

namespace polygpu::port::rtc {

struct ProgramState {
  backend::Program program;
  backend::CompiledProgram compiled{};

  [[nodiscard]] bool has_compiled() const { return !compiled.image.empty(); }
};

namespace {

using Programs = KnownHandles<Handle, std::shared_ptr<ProgramState>>;

template <class Body>
Result without_exceptions(Body body) noexcept try {
  return body();
} catch (const std::bad_alloc&) {
  return Result::ERROR_OUT_OF_MEMORY;
} catch (const std::exception&) {
  return Result::ERROR_INTERNAL_ERROR;
}

template <class Body>
Result with_program(Handle handle, bool is_input_valid, Body body) noexcept {
  return without_exceptions([&] {
    if (!Programs::instance().find(handle)) return Result::ERROR_INVALID_PROGRAM;
    return is_input_valid ? body(*handle) : Result::ERROR_INVALID_INPUT;
  });
}

/// Empty if there is none, since compiling needs no device.
DeviceProperties current_device_if_any() {
  backend::Ordinal device{};
  DeviceProperties properties;
  if (!backend::current_device(device).ok() || !backend::read_properties(device, properties).ok()) return {};
  return properties;
}

/// hiprtc has the type half without an #include.
void include_half_if_used(backend::Program& program) {
  const auto uses_half = [](const backend::Program::File& file) {
    return file.text.find("__half") != std::string::npos || file.text.find("2half") != std::string::npos;
  };
  if (uses_half(program.source) || std::ranges::any_of(program.headers, uses_half))
    program.options.pre_includes.insert(program.options.pre_includes.begin(), "hip/hip_fp16.h");
}

std::size_t size_of(const ProgramState& state, Output output) {
  const std::string& text = state.compiled.*output.text;
  return text.empty() && output.is_ever_empty ? 0 : text.size() + 1;
}

}  // namespace

Result create(Handle* handle, backend::Program::Dialect dialect, const char* source, const char* name,
              int count, const char* const* headers, const char* const* names) noexcept {
  if (handle == nullptr) return Result::ERROR_INVALID_PROGRAM;
  if (source == nullptr || count < 0 || (count > 0 && (headers == nullptr || names == nullptr)))
    return Result::ERROR_INVALID_INPUT;
  return without_exceptions([&] {
    const auto file_of = [](const char* file_name, std::string_view text) {
      constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
      if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
      return backend::Program::File{file_name, std::string(text)};
    };
    backend::Program program{dialect,
                             file_of(name != nullptr && *name != '\0' ? name : "default_program", source)};
    for (int i = 0; i < count; ++i) {
      if (headers[i] == nullptr || names[i] == nullptr) return Result::ERROR_INVALID_INPUT;
      program.headers.push_back(file_of(names[i], headers[i]));
    }
    const auto state = std::make_shared<ProgramState>(ProgramState{std::move(program)});
    Programs::instance().add(state.get(), state);
    *handle = state.get();
    return Result::SUCCESS;
  });
}

Result destroy(Handle* handle) noexcept {
  if (handle == nullptr || !Programs::instance().remove(*handle)) return Result::ERROR_INVALID_PROGRAM;
  *handle = nullptr;
  return Result::SUCCESS;
}

Result add_name_expression(Handle handle, const char* expression) noexcept {
  return with_program(handle, expression != nullptr, [&](ProgramState& state) {
    if (state.has_compiled()) return Result::ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    state.program.name_expressions.emplace_back(expression);
    return Result::SUCCESS;
  });
}

Result compile(Handle handle, int count, const char* const* options) noexcept {
  return with_program(handle, count >= 0, [&](ProgramState& state) {
    backend::Program& program = state.program;
    const bool is_cuda = program.dialect == backend::Program::Dialect::cuda;
    state.compiled = {};
    if (count > 0 && options == nullptr) return Result::ERROR_INVALID_OPTION;
    try {
      program.options = read_options(program.dialect, {options, static_cast<std::size_t>(count)});
    } catch (const WrongOption& wrong) {
      state.compiled.log = text::concat(is_cuda ? "nvrtc" : "hiprtc", ": error: ", wrong.what(), '\n');
      return is_cuda ? Result::ERROR_INVALID_OPTION : Result::ERROR_COMPILATION;  // AMD leaves them to clang
    }
    if (!is_cuda) include_half_if_used(program);

    const backend::Status status = backend::compile(program, current_device_if_any(), state.compiled);
    if (status.outcome != backend::Outcome::unsupported)
      return status.ok() ? Result::SUCCESS : Result::ERROR_COMPILATION;
    state.compiled.log = text::concat("polygpu: a compiler is needed, but ", status.text,
                                      state.compiled.log.empty() ? "" : ": ", state.compiled.log, '\n');
    return Result::ERROR_BUILTIN_OPERATION_FAILURE;
  });
}

Result lowered_name(Handle handle, const char* expression, const char** name) noexcept {
  return with_program(handle, expression != nullptr && name != nullptr, [&](const ProgramState& state) {
    if (!state.has_compiled()) return Result::ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    const auto found = state.compiled.lowered_names.find(expression);
    if (found == state.compiled.lowered_names.end()) return Result::ERROR_NAME_EXPRESSION_NOT_VALID;
    *name = found->second.c_str();
    return Result::SUCCESS;
  });
}

Result output_size(Handle handle, Output output, std::size_t* bytes) noexcept {
  return with_program(handle, bytes != nullptr, [&](const ProgramState& state) {
    *bytes = size_of(state, output);
    return Result::SUCCESS;
  });
}

Result read_output(Handle handle, Output output, char* place) noexcept {
  return with_program(handle, place != nullptr, [&](const ProgramState& state) {
    std::copy_n((state.compiled.*output.text).c_str(), size_of(state, output), place);
    return Result::SUCCESS;
  });
}

}  // namespace polygpu::port::rtc
