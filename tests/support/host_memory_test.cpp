#include "support/host_memory.hpp"

#include <filesystem>

#include "shell.hpp"
#include "support.hpp"

TEST_CASE("a control group's limit lowers the usable host memory", "[support]") {
  const test::TemporaryFolder root;
  const auto put = [&](const std::filesystem::path& file, const std::string& content) {
    std::filesystem::create_directories(root / file.parent_path());
    static_cast<void>(root.write(file, content));
  };
  const auto usable = [&] { return pg::detail::usable_host_bytes(root / ""); };
  const std::size_t whole_machine = usable();

  SECTION("in version 2, on a group above the process's") {
    put("proc/self/cgroup", "0::/job:7/step\n");
    put("sys/fs/cgroup/job:7/step/memory.max", "max\n");
    CHECK(usable() == whole_machine);
    put("sys/fs/cgroup/job:7/memory.max", "1048576\n");
  }
  SECTION("in version 1") {
    put("proc/self/cgroup", "5:cpu,cpuacct:/\n4:memory:/job/step\n0::/\n");
    put("sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
    CHECK(usable() == whole_machine);
    put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1048576\n");
  }
  SECTION("in a container, which sees its own group at the top") {
    put("proc/self/cgroup", "4:memory:/docker/abc\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576\n");
  }
  CHECK(usable() == 1048576);
}
