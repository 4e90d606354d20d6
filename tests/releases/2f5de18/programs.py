"""Uses the programs as a script would. Usage: programs.py BIN without-a-device|on-a-device|simulated-machines

Exits with 0 if all is as it was, 1 if not, and 77 if the machine or the build does not suit that part.
"""

import json
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

STORED = Path(__file__).resolve().parent / "stored"
BIN = Path(sys.argv[1]).resolve()
TOOLS = ["gpu-info", "matmul", "polygpu-bench", "polygpu-port"]
SAMPLES = ["heat", "images", "monte_carlo", "tempering", "training", "video"]
VIDEO = "YUV4MPEG2 W2 H2 F25:1 C420jpeg\nFRAME\naaaaaa"

# The keys of these objects name what a machine has, or what a row measures, and are not fields.
KEYED_BY_NAME = {"libraries", "variables", "figures"}
# These are null where a card does not report them.
MAY_BE_NULL = {
    *("clock_hertz", "memory_clock_hertz", "numa_node", "has_kernels", "hops", "uuid", "pci_address"),
    *("driver_version", "runtime_version"),
    *("utilization_percent", "memory_used_bytes", "memory_total_bytes", "temperature_celsius", "power_watts"),
}
# These have nothing to list on some machines.
MAY_BE_EMPTY = {"skipped", "stalls"}


def expect(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"no longer true: {what}")


def skip(what: str, reason: str) -> None:
    print(f"skipped: release 2f5de18, {what}: {reason}")
    sys.exit(77)


def start(command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    """A command is its variables (NAME=value), a program and its arguments, with spaces between them."""
    words = command.split()
    environment = dict(os.environ)
    while "=" in words[0]:
        name, value = words.pop(0).split("=", 1)
        environment[name] = value
    return subprocess.run(
        [str(BIN / words[0]), *words[1:]], env=environment, input=stdin, capture_output=True, text=True, check=False
    )


def run(command: str, status: int = 0, stdin: str = "") -> subprocess.CompletedProcess[str]:
    finished = start(command, stdin)
    expect(finished.returncode == status, f"{command} exits with {status}\n{finished.stdout}{finished.stderr}")
    return finished


def json_of(command: str, status: int = 0) -> Any:
    return json.loads(run(command + " --json", status).stdout)


def expect_same_fields(old: Any, new: Any, path: str, has_links: bool) -> None:
    name = path.rsplit(".", 1)[-1]
    if old is None or (new is None and name in MAY_BE_NULL):
        expect(new is None or type(new) in (int, float), f"{path} is a number or null")
    elif isinstance(old, float):
        expect(type(new) in (int, float), f"{path} is a number")
    else:
        expect(type(new) is type(old), f"{path} is of type {type(old).__name__}")
    if isinstance(old, dict) and name in KEYED_BY_NAME:
        for example in list(old.values())[:1]:
            for key, value in new.items():
                expect_same_fields(example, value, f"{path}[{key}]", has_links)
    elif isinstance(old, dict):
        for key, value in old.items():
            expect(key in new, f"there is a field {path}.{key}")
            expect_same_fields(value, new[key], f"{path}.{key}", has_links)
    elif isinstance(old, list) and old:
        expect(new or name in MAY_BE_EMPTY or (name == "links" and not has_links), f"{path} is not empty")
        for element in new:
            expect_same_fields(old[0], element, f"{path}[]", has_links)


def like_stored(name: str, new: Any, has_links: bool = True) -> Any:
    expect(new["version"] == 1, f"the version of {name} is 1")
    expect_same_fields(json.loads((STORED / f"{name}.json").read_text()), new, name, has_links)
    return new


def without_a_device() -> None:
    for program in TOOLS + SAMPLES:
        expect(run(f"{program} --help").stdout, f"{program} has help")
        expect(re.search(r"\d+\.\d+\.\d+", run(f"{program} --version").stdout), f"{program} has a version")
        run(f"{program} --no-such-flag", 2)
    run("gpu-info -h")
    like_stored("gpu-info-without-devices", json_of("POLYGPU_DEVICES= gpu-info", 1))
    run("matmul", 2)

    shutil.copytree(STORED, "stored")
    summary = like_stored("gpu-info-trace", json_of("gpu-info trace stored/timeline.json"))
    then = json.loads((STORED / "gpu-info-trace.json").read_text())
    expect(summary["complete"] and abs(summary["seconds"] - then["seconds"]) < 1e-8, "the timeline opens whole")
    part = json_of("gpu-info trace stored/timeline.json --range matmul --gpu-devices 0")
    expect(0 < part["seconds"] < summary["seconds"], "--range takes a part")
    expect("<svg" in run("gpu-info trace stored/timeline.json --svg").stdout, "--svg draws")
    run("gpu-info trace absent.json", 1)

    expect("<svg" in run("polygpu-bench --chart stored/polygpu-bench.json").stdout, "--chart draws an old run")
    rows = set((STORED / "bench-rows.txt").read_text().split())
    lost = rows - set(run("polygpu-bench --list").stdout.split())
    expect(not lost, f"the benchmark has the rows {lost}")

    Path("code").mkdir()
    Path("code/lanes.cu").write_text("__global__ void k(int* x) { *x = __shfl_down_sync(0xffffffff, *x, 16); }\n")
    Path("code/binary.cu").write_bytes(bytes(2))
    report = like_stored("polygpu-port", json_of("polygpu-port code --gpu-devices 0"))
    expect(report["files"] == 1 and report["findings"][0]["line"] == 1 and report["skipped"], "polygpu-port reports")
    run("polygpu-port absent", 1)
    names = set((STORED / "porting-names.txt").read_text().split())
    lost = names - set(re.findall(r"\w+", run("polygpu-port --names").stdout))
    expect(not lost, f"{lost} carry over")


def use_gpu_info(count: int) -> None:
    for name, arguments in {
        "gpu-info": "",
        "gpu-info-topology": "topology",
        "gpu-info-bandwidth": "bandwidth --size 4KiB --timeout 120",
        "gpu-info-check": "check --timeout 120",
        "gpu-info-watch": "watch --count 1",
    }.items():
        report = like_stored(name, json_of(f"gpu-info {arguments}"), has_links=count > 1)
        expect(len(report["devices"]) == count, f"POLYGPU_DEVICES chooses for {name}")
    expect(not any(link["probed"] for link in json_of("gpu-info topology --no-probe")["links"]), "--no-probe")
    expect("digraph" in run("gpu-info topology --no-probe --dot").stdout, "--dot prints a graph")
    lines = run("gpu-info watch --csv --count 2 --interval 0.01 --gpu-devices 0").stdout.splitlines()
    expect(len(lines) == 3 and lines[0] == (STORED / "gpu-info-watch.csv").read_text().splitlines()[0], "--csv")


def write_npy(path: str, values: list[float]) -> None:
    header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }".ljust(117) + b"\n"
    Path(path).write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + struct.pack("<4f", *values))


def use_matmul(count: int) -> None:
    write_npy("a.npy", [1, 2, 3, 4])
    write_npy("b.npy", [0, 1, 1, 0])
    report = like_stored("matmul", json_of("POLYGPU_TRACE=run.json matmul --a a.npy --b b.npy --out c.npy --repeat 2"))
    expect(struct.unpack("<4f", Path("c.npy").read_bytes()[-16:]) == (2, 1, 4, 3), "matmul writes the product")
    expect([report[key] for key in ("m", "n", "k", "ranks", "dtype")] == [2, 2, 2, 1, "float32"], "matmul's sizes")
    run("matmul --a absent.npy --b absent.npy", 1)

    events = json.loads(Path("run.json").read_text())
    expect(events[0]["name"] == "polygpu" and "version" in events[0]["args"], "a timeline begins with its version")
    expect(events[-1]["name"] == "polygpu_end", "a timeline marks its end")
    expect({"compute", "copy", "range"} <= {event.get("cat") for event in events}, "a timeline's categories")
    work = [event for event in events if event.get("cat") in ("compute", "copy")]
    expect(all({"device", "stream"} <= set(event["args"]) for event in work), "work names its device and stream")

    weights = ",".join(["3", "1"][:count])
    report = json_of(f"matmul --size 8 --weights {weights} --kernel portable --memory-limit 64KiB --precision fp16")
    first = report["devices"][0]
    expect(report["rows_per_device"] == ([6, 2] if count == 2 else [8]), "--weights")
    expect(report["dtype"] == "float16" and first["kernel"] == "portable" and first["memory_bytes"] <= 65536, "options")
    for options in (
        "--distribution block --precision plain --kernel auto",
        "--distribution cyclic --precision split",
        "--distribution block-cyclic --precision bf16",
        "--distribution block-cyclic:2",
        "--distribution memory",
        "--distribution speed --gpu-devices 0",
    ):
        expect(json_of(f"matmul --size 8 {options}")["sampled_error"] < 1e-5, f"matmul is right with {options}")
    # Asking for a vendor's library fails where there is none, but is no bad usage.
    expect(start("matmul --size 8 --kernel vendor").returncode in (0, 1), "--kernel vendor")


def use_samples() -> None:
    Path("in").mkdir()
    Path("out").mkdir()
    heat = like_stored("heat", json_of("heat --size 16 --steps 3 --out in/heat.png"))
    expect(heat["steps"] == 3 and Path("in/heat.png").exists(), "heat draws")
    like_stored("images", json_of("images in out --gpu-scheduling-policy round-robin"))
    expect(Path("out/heat.png").exists(), "images writes")
    for policy in ("least-loaded", "memory", "work-stealing"):
        like_stored("monte_carlo", json_of(f"monte_carlo --paths 1000 --seed 2 --gpu-scheduling-policy {policy}"))
    for swap in ("temperatures", "states"):
        like_stored("tempering", json_of(f"tempering --steps 200 --swap {swap}"))
    expect(len(like_stored("training", json_of("training --steps 2 --transport auto"))["losses"]) == 2, "--steps")
    expect(json_of("training --steps 1 --transport portable")["transport"] == "built-in", "--transport portable")
    expect(start("training --steps 1 --transport vendor").returncode in (0, 1), "--transport vendor")
    video = run("video --no-check --json", stdin=VIDEO)
    expect(like_stored("video", json.loads(video.stderr))["frames"] == 1 and video.stdout == VIDEO, "video plays")


def on_a_device() -> None:
    listing = start("gpu-info --json")
    if listing.returncode == 1:
        skip("the programs", "it needs a device")
    indices = [device["index"] for device in json.loads(listing.stdout)["devices"][:2]]
    os.environ["POLYGPU_DEVICES"] = ",".join(map(str, indices))
    use_gpu_info(len(indices))
    use_matmul(len(indices))
    use_samples()
    bench = like_stored("polygpu-bench", json_of("polygpu-bench --rows launch --shrink 1024"))
    expect(bench["shrink"] == 1024 and [row["name"] for row in bench["results"]] == ["launch"], "--rows and --shrink")

    whole = json_of("POLYGPU_PARTITIONS=1 POLYGPU_DEVICES=0 gpu-info")["devices"][0]
    halves = json_of("POLYGPU_PARTITIONS=2 POLYGPU_DEVICES=0-1 gpu-info")["devices"]
    expect([half["memory_bytes"] for half in halves] == [whole["memory_bytes"] // 2] * 2, "POLYGPU_PARTITIONS")
    for variable in ("POLYGPU_DEVICES", "POLYGPU_PARTITIONS", "POLYGPU_PEER", "POLYGPU_LOG"):
        expect(variable in run(f"{variable}=nonsense gpu-info", 1).stderr, f"a malformed {variable} is named")


def simulated(keys: str, command: str = "gpu-info", status: int = 0) -> Any:
    return json_of(f"POLYGPU_SIM={keys} {command}", status)


def each(report: Any, kind: str, field: str) -> list[Any]:
    return [entry[field] for entry in report[kind]]


def use_machine_keys() -> None:
    plain = simulated("")
    expect(each(plain, "devices", "memory_bytes") == [512 << 20] * 4, "4 devices of 512 MiB by default")
    expect(set(each(plain, "devices", "warp_size")) == {32}, "warps of 32 by default")
    mixed = simulated("devices=2,memory=1MiB/2MiB,warp=64/32,name=one/two,integrated=1,no_image=0,vendor=nvidia")
    for field, values in {
        "memory_bytes": [1 << 20, 2 << 20],
        "warp_size": [64, 32],
        "name": ["one", "two"],
        "integrated": [False, True],
        "has_kernels": [False, True],
    }.items():
        expect(each(mixed, "devices", field) == values, f"the simulator's keys set {field}")
    expect(set(each(simulated("vendor=amd"), "devices", "warp_size")) == {64}, "vendor=amd")
    for keys, direct in {"": 12, "peer=all": 12, "peer=pairs": 4, "peer=none": 0, "max_peers=0": 0}.items():
        expect(each(simulated(keys, "gpu-info topology"), "links", "route").count("direct") == direct, keys)
    expect(simulated("mig=0", "gpu-info watch --count 1")["devices"][0]["utilization_percent"] is None, "mig")
    for keys in (
        "schedule=threads,cores=1,speed=1/0.5,leaks=ignore,driver=ok,after_exit=unloading",
        "schedule=lazy,after_exit=abort",
        "schedule=random,seed=2",
    ):
        expect(simulated(f"devices=2,{keys}", "matmul --size 8")["sampled_error"] < 1e-5, keys)
    # Only a build with the checker lists leaks. The others name the key.
    leaks = start("POLYGPU_SIM=leaks=list gpu-info")
    expect(leaks.returncode == 0 or "POLYGPU_CHECK" in leaks.stderr, "leaks=list")
    expect("nonsense" in run("POLYGPU_SIM=nonsense=1 gpu-info", 1).stderr, "an unknown key is named")


def use_fault_keys() -> None:
    for keys in ("corrupt=0:1", "drop=0:1", "hang=0:1", "corrupt=0:1@1"):
        routes = each(simulated(f"devices=2,{keys}", "gpu-info topology"), "links", "route")
        expect(routes == ["staged", "direct"], keys)
    for keys in ("busy=1", "lose=1@1"):
        report = simulated(f"devices=2,{keys}", "gpu-info check", 1)
        expect(not report["healthy"] and isinstance(report["devices"][1]["problem"], str), keys)
    report = simulated("devices=2,corrupt=0:1", "gpu-info check", 1)
    expect(isinstance(report["links"][0]["problem"], str), "a link's problem is text")
    for keys in ("devices=0", "driver=missing", "driver=old"):
        expect(simulated(keys, status=1)["error"], keys)
    run("POLYGPU_SIM=fail_alloc=1+ matmul --size 8", 1)
    run("POLYGPU_SIM=fail_alloc=1000000 matmul --size 8")
    failed = simulated("devices=2,corrupt=0:1@2", "gpu-info bandwidth --size 4KiB", 1)
    expect(isinstance(failed["errors"][0], str) and failed["links"][0]["one_way"] is None, "bandwidth's errors")


def use_switches() -> None:
    for route, values in {"staged": ("off", "0", "false"), "direct": ("on", "1", "true")}.items():
        for value in values:
            report = json_of(f"POLYGPU_PEER={value} gpu-info")
            expect(set(each(report, "links", "route")) == {route}, f"POLYGPU_PEER={value}")
            expect(report["variables"]["POLYGPU_PEER"] == value, "gpu-info shows the variables in force")
    for level in ("info", "warn", "error"):
        run(f"POLYGPU_LOG={level} gpu-info")
    for level, logs in {"trace": True, "debug": True, "off": False}.items():
        expect(bool(run(f"POLYGPU_LOG={level} matmul --size 8 --json").stderr) == logs, f"POLYGPU_LOG={level}")
    expect(each(json_of("POLYGPU_DEVICES=3,0-1 gpu-info"), "devices", "index") == [3, 0, 1], "POLYGPU_DEVICES")
    expect(each(json_of("POLYGPU_DEVICES=3 gpu-info --gpu-devices 0,2-3"), "devices", "index") == [0, 2, 3], "lists")
    for variable in ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"):
        visible = simulated("devices=2,vendor=amd,name=one/two", f"{variable}=1 gpu-info")
        expect(each(visible, "devices", "name") == ["two"], variable)


def simulated_machines() -> None:
    if json.loads(start("gpu-info --json").stdout)["backend"] != "sim":
        skip("the simulator's keys", "it needs the simulator")
    for name in list(os.environ):
        if name.startswith("POLYGPU_") or name.endswith("_VISIBLE_DEVICES"):
            del os.environ[name]
    use_machine_keys()
    use_fault_keys()
    use_switches()


if __name__ == "__main__":
    parts = {"without-a-device": without_a_device, "on-a-device": on_a_device, "simulated-machines": simulated_machines}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        parts[sys.argv[2]]()
