// Files that appear whole or not at all. The library and its programs write their output through this.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace polygpu::detail {

using AppendBytes = std::function<void(const void* data, std::size_t bytes)>;

/// Makes a file of what `write_contents` appends, which may be called twice. An earlier file stays until the
/// new one is complete. Throws an Error that names the file and the cause.
///
/// The unfinished file has no name, so nothing is left of it however the process ends. Where the file system
/// cannot do that, as NFS cannot, it is called .polygpu-N.tmp.
void write_whole_file(const std::string& path, const std::function<void(const AppendBytes&)>& write_contents);

/// Throws if write_whole_file() could not create the file.
void require_writable_file(const std::string& path);

/// Removes this process's .polygpu-N.tmp files. It is for a signal handler that goes on to end the process;
/// the library installs none itself.
void remove_unfinished_files() noexcept;

}  // namespace polygpu::detail
