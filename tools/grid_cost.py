"""A model of a float32 product over a grid of ranks. It prints the table in docs/large-products.md.

Its counts of bytes are compared with runs by tests/collectives/mpi/matmul_test.py. Its times are not measured.
"""

from dataclasses import dataclass

ELEMENT_BYTES = 4
# Measured on one H100, for NdArrays of 16384 x 16384 in panels of 2048.
PLAIN_FLOPS = 51e12
SPLIT_FLOPS = 133e12
# Assumed: a card of 200 Gbit/s for each GPU, on a network that carries all of them at once.
LINK_BYTES_PER_SECOND = 25e9
SECONDS_PER_MESSAGE = 20e-6


@dataclass
class Product:
    """Of square matrices, on the grid that sends the least."""

    side: int
    ranks: int

    @property
    def grid(self) -> tuple[int, int]:
        columns = max(count for count in range(1, self.ranks + 1) if self.ranks % count == 0 and count**2 <= self.ranks)
        return self.ranks // columns, columns

    @property
    def read_bytes(self) -> float:
        """Like the next two, for each rank."""
        return 2 * self.side**2 * ELEMENT_BYTES / self.ranks

    @property
    def received_bytes(self) -> float:
        rows, columns = self.grid
        return (rows + columns - 2) * self.side**2 * ELEMENT_BYTES / self.ranks

    @property
    def device_bytes(self) -> float:
        """A block of C, and two panels each of A and B."""
        rows, columns = self.grid
        panels = 2 * (self.side / rows + self.side / columns) * self.side / self.rounds
        return (self.side**2 / self.ranks + panels) * ELEMENT_BYTES

    @property
    def rounds(self) -> float:
        return self.side / min(max(self.side / max(8, 2 * self.grid[0]), 256), 4096)

    def seconds(self, flops: float) -> float:
        """Only the first round's messages have no product beside them."""
        multiplying = 2 * self.side**3 / self.ranks / flops / self.rounds
        sending = self.received_bytes / self.rounds / LINK_BYTES_PER_SECOND + (sum(self.grid) - 2) * SECONDS_PER_MESSAGE
        return sending + (self.rounds - 1) * max(multiplying, sending) + multiplying

    def describe_time(self, flops: float) -> str:
        ideal = 2 * self.side**3 / self.ranks / flops
        return f"{self.seconds(flops):.2f} s, {ideal / self.seconds(flops):.0%}"


def table() -> str:
    lines = [
        "| GPUs | Grid | Each reads | Each receives | Each holds | Plain | Split precision |",
        "|---|---|---|---|---|---|---|",
    ]
    for ranks in (8, 32, 128, 512):
        product = Product(131072, ranks)
        sizes = [
            f"{size / 2**30:.2f} GiB" for size in (product.read_bytes, product.received_bytes, product.device_bytes)
        ]
        times = [product.describe_time(flops) for flops in (PLAIN_FLOPS, SPLIT_FLOPS)]
        lines.append("| " + " | ".join([str(ranks), "{} × {}".format(*product.grid), *sizes, *times]) + " |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table())
