"""Usage: nvidia_smi_test.py GPU_INFO

Holds every field of gpu-info to nvidia-smi's, where that shows it too.
"""

import json
import re
import shutil
import subprocess
import sys
import time
from xml.etree import ElementTree

NAME = "tools/gpu-info-against-nvidia-smi"
MEBIBYTE = 1 << 20
# A field of ours, nvidia-smi's fields whose sum it is, and their unit.
FIELDS = [
    ("name", ["name"], None),
    ("uuid", ["uuid"], None),
    ("pcie.generation", ["pcie.link.gen.current"], 1),
    ("pcie.max_generation", ["pcie.link.gen.max"], 1),
    ("pcie.width", ["pcie.link.width.current"], 1),
    ("pcie.max_width", ["pcie.link.width.max"], 1),
    ("ecc.enabled", ["ecc.mode.current"], 1),
    ("ecc.corrected", ["ecc.errors.corrected.volatile.total"], 1),
    ("ecc.uncorrected", ["ecc.errors.uncorrected.volatile.total"], 1),
    ("ecc.lifetime_corrected", ["ecc.errors.corrected.aggregate.total"], 1),
    ("ecc.lifetime_uncorrected", ["ecc.errors.uncorrected.aggregate.total"], 1),
    ("repairs.retired_pages", ["retired_pages.sbe", "retired_pages.dbe"], 1),
    ("repairs.remapped_rows", ["remapped_rows.correctable", "remapped_rows.uncorrectable"], 1),
    ("repairs.pending", ["remapped_rows.pending"], 1),
    ("repairs.failed", ["remapped_rows.failure"], 1),
    ("clocks.core_hertz", ["clocks.sm"], 1e6),
    ("clocks.max_core_hertz", ["clocks.max.sm"], 1e6),
    ("clocks.memory_hertz", ["clocks.mem"], 1e6),
    ("clocks.max_memory_hertz", ["clocks.max.mem"], 1e6),
    ("power_limit_watts", ["enforced.power.limit"], 1),
    ("default_power_limit_watts", ["power.default_limit"], 1),
    ("utilization_percent", ["utilization.gpu"], 1),
    ("memory_used_bytes", ["memory.used"], MEBIBYTE),
    ("memory_total_bytes", ["memory.total"], MEBIBYTE),
    ("temperature_celsius", ["temperature.gpu"], 1),
    ("power_watts", ["power.draw"], 1),
]
# What nvidia-smi rounds, and what never stands still.
SLACK = {"memory_used_bytes": MEBIBYTE, "memory_total_bytes": MEBIBYTE, "power_watts": 10, "temperature_celsius": 1}
WORDS = {"Enabled": 1, "Disabled": 0, "Yes": 1, "No": 0}
THROTTLES = {"sw_power_cap": "power_limit", "sw_thermal_slowdown": "thermal", "hw_thermal_slowdown": "thermal"}
THROTTLES |= {"hw_power_brake_slowdown": "power_brake", "applications_clocks_setting": "clock_setting"}


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def ours(*arguments):
    return json.loads(output_of(sys.argv[1], *arguments, "--json"))["devices"][0]


def query(uuid, names):
    line = output_of("nvidia-smi", "-i", uuid, "--query-gpu=" + ",".join(names), "--format=csv,noheader,nounits")
    return dict(zip(names, line.strip().split(", ")))


def value_of(texts, unit):
    if any("N/A" in text or "Not Supported" in text for text in texts):
        return None
    return texts[0] if unit is None else sum(float(WORDS.get(text, text)) for text in texts) * unit


def read_both(uuid):
    """Returns {field: (ours, theirs)}."""
    throttles = {f"clocks_throttle_reasons.{name}": reason for name, reason in THROTTLES.items()}
    device = ours()
    # gpu-info itself takes a few MiB as it counts the devices, so it has to run while nvidia-smi reads.
    with subprocess.Popen([sys.argv[1], "watch", "--json"], stdout=subprocess.PIPE, text=True) as watch:
        device |= json.loads(watch.stdout.readline())["devices"][0]
        theirs = query(uuid, [name for _, names, _ in FIELDS for name in names] + ["pci.bus_id", *throttles])
        watch.terminate()
    pairs = {}
    for path, names, unit in FIELDS:
        value = device
        for key in path.split("."):
            value = value[key]
        pairs[path] = (value, value_of([theirs[name] for name in names], unit))
    pairs["pci_address"] = (device["pci_address"], theirs["pci.bus_id"][4:].lower())
    active = {reason for name, reason in throttles.items() if theirs[name] == "Active"}
    pairs["throttling"] = (set(device["throttling"]) - {"hardware", "other"}, active)

    page = ElementTree.fromstring(output_of("nvidia-smi", "-i", uuid, "-q", "-x"))
    pairs["pcie.replays"] = (device["pcie"]["replays"], value_of([page.findtext("gpu/pci/replay_counter")], 1))
    listed = {(process["id"], process["memory_bytes"] // MEBIBYTE) for process in ours("processes")["processes"]}
    processes = page.findall("gpu/processes/process_info")
    pairs["processes"] = (
        listed,
        {(int(p.findtext("pid")), int(p.findtext("used_memory").split()[0])) for p in processes},
    )

    links = [link for link in (device["fabric"] or {"links": []})["links"] if link["up"]]
    speeds = re.findall(r"Link (\d+): ([\d.]+) GB/s", output_of("nvidia-smi", "nvlink", "-i", uuid, "-s"))
    own_speeds = [(link["number"], round(link["bytes_per_second"] / 1e9, 3)) for link in links]
    pairs["fabric.links"] = (own_speeds, [(int(number), float(speed)) for number, speed in speeds])
    counts = re.findall(r"Errors: (\d+)", output_of("nvidia-smi", "nvlink", "-i", uuid, "-e"))
    pairs["fabric.errors"] = (sum(link["errors"] or 0 for link in links), sum(map(int, counts)))

    row = next(
        line
        for line in output_of("nvidia-smi", "topo", "-m").splitlines()
        if line.startswith(f"GPU{query(uuid, ['index'])['index']}\t")
    )
    ranges = next(cell for cell in row.split("\t") if re.fullmatch(r"[\d,-]+", cell)).split(",")
    pairs["cpus"] = (
        device["cpus"],
        [cpu for part in ranges for cpu in range(int(part.split("-")[0]), int(part.split("-")[-1]) + 1)],
    )
    return pairs


def agree(path, own, theirs):
    if isinstance(own, (int, float)) and isinstance(theirs, float):
        return abs(own - theirs) <= SLACK.get(path, 1e-6)
    return own == theirs


def main():
    if (
        not shutil.which("nvidia-smi")
        or subprocess.run([sys.argv[1]], capture_output=True, check=False).returncode != 0
    ):
        print(f"skipped: {NAME}: it needs a device")
        return 77
    uuid = ours()["uuid"]
    # The two cannot read at the same moment, so a field has a few chances.
    agreed = {}
    for _ in range(5):
        pairs = read_both(uuid)
        agreed |= {path: pair for path, pair in pairs.items() if agree(path, *pair)}
        if agreed.keys() == pairs.keys():
            break
        time.sleep(1)
    for path, pair in (pairs | agreed).items():
        print("same   " if path in agreed else "DIFFERS", path, *pair)
    return 0 if agreed.keys() == pairs.keys() else 1


sys.exit(main())
