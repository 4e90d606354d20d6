#include "running.hpp"

using test::Json, test::json_of;

namespace {

/// On the machine that the tests are running on.
test::Finished sample(const std::string& name, const std::string& arguments) {
  return test::run_on_this_machine(test::program(name) + " --json " + arguments);
}

}  // namespace

TEST_CASE("heat draws a picture, and images blurs all that it can read", "[samples][device]") {
  NEEDS_DEVICES(1);
  const test::TemporaryFolder in, out;
  for (const char* name : {"a b.png", "c.JPG"})
    CHECK(json_of(sample("heat", "--size 37 --steps 9 --out '" + in / name + "'"))["same_as_one_device"] ==
          true);
  const std::string folders = "'" + in / "' '" + out / "'";
  CHECK(json_of(sample("images", folders + " --gpu-scheduling-policy round-robin"))["written"] == 2);
  CHECK(out.read("a b.png").starts_with("\x89PNG"));

  static_cast<void>(in.write("cut.png", in.read("a b.png").substr(0, 60)));
  const test::Finished finished = sample("images", folders);
  CHECK(finished.status == 1);
  CHECK(test::contains(finished.err, "skipped " + in / "cut.png"));
  CHECK(out.entries() == 2);
  CHECK(sample("images", folders + " --gpu-scheduling-policy fast").status == 2);
}

TEST_CASE("video keeps the order of its frames, and the whole ones of a cut-off video", "[samples][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  // Frames of one colour stay as they are.
  std::string video = "YUV4MPEG2 W5 H3 F25:1 Ip C420jpeg XYSCSS=420JPEG\n";
  for (char frame = 'a'; frame <= 'z'; ++frame) video += "FRAME\n" + std::string(5 * 3 + 2 * 3 * 2, frame);
  const test::TemporaryFolder folder;
  const auto play = [&](const std::string& input) {
    return sample("video", "<'" + folder.write("in.y4m", input) + "'");
  };
  const test::Finished whole = play(video);
  CHECK(whole.out == video);
  CHECK(Json::parse(whole.err)["frames"] == 26);

  const test::Finished cut = play(video + "FRAME\nabc");
  CHECK(cut.status == 1);
  CHECK(cut.out == video);
  CHECK(test::contains(cut.err, "cut off after 26 whole frames"));
  CHECK(test::contains(play("YUV4MPEG2 W4 H4 C420p10\n").err, "420p10 is not one of 8 bits"));
  CHECK(test::contains(play("").err, "no whole Y4M header"));
}

TEST_CASE("monte_carlo gives the same bits on any number of devices", "[samples][device]") {
  NEEDS_DEVICES(2);
  NEEDS_KERNELS();
  CHECK(json_of(sample("monte_carlo", "--paths 20000"))["price"] ==
        json_of(sample("monte_carlo", "--paths 20000 --gpu-devices 0"))["price"]);
}

TEST_CASE("tempering samples the same energies by either kind of swap", "[samples][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const Json report = json_of(sample("tempering", "--steps 200"));
  CHECK(report["mean_energies"] ==
        json_of(sample("tempering", "--steps 200 --swap states"))["mean_energies"]);
  CHECK(report["acceptance_rates"][0] > 0.3);
}

TEST_CASE("training's loss falls, and does not depend on the number of devices", "[samples][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const std::vector<double> alone = json_of(sample("training", "--steps 12 --gpu-devices 0"))["losses"];
  CHECK(alone.back() < alone.front() / 2);
  NEEDS_DEVICES(2);
  for (const std::size_t devices : {2, 4}) {
    if (devices > pg::discover().devices.size()) break;
    const Json report =
        json_of(sample("training", "--steps 12 --gpu-devices 0-" + std::to_string(devices - 1)));
    CHECK(report["ranks"] == devices);
    CHECK(std::ranges::equal(report["losses"], alone,
                             [](double one, double other) { return std::abs(one / other - 1) < 1e-4; }));
  }
}

TEST_CASE("poisson finds its solution, and goes on from a saved one on other devices", "[samples][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const test::TemporaryFolder folder;
  const std::string file = " '" + folder / "x.npy'";
  const Json early = json_of(sample("poisson", "--size 12 --iterations 7 --save" + file));
  CHECK(early["converged"] == false);
  CHECK(early["iterations"] == 7);
  const Json resumed =
      json_of(sample("poisson", "--size 12 --iterations 0 --gpu-devices 0 --restart" + file));
  CHECK(resumed["error"] == early["error"]);
  CHECK(json_of(sample("poisson", "--size 12 --restart" + file))["error"] < 1e-6);
  CHECK(json_of(sample("poisson", "--size 1"))["converged"] == true);
  CHECK(test::contains(sample("poisson", "--size 19 --restart" + file).err,
                       "its shape is (12, 12, 12), but the array is 19 x 19 x 19"));
  CHECK(sample("poisson", "--size 0").status == 2);
}

TEST_CASE("particles end in the same cells on any number of devices", "[samples][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const Json on_all = json_of(sample("particles", "--particles 9000 --steps 3"));
  Json on_one = json_of(sample("particles", "--particles 9000 --steps 3 --gpu-devices 0"));
  on_one["ranks"] = on_all["ranks"];
  CHECK(on_one == on_all);
  CHECK(on_all["in_fullest_cell"] > 2);
  CHECK(json_of(sample("particles", "--particles 0"))["in_fullest_cell"] == 0);
}
