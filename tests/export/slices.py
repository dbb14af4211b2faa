#!/usr/bin/env python3
"""usage: slices.py FILE

Prints a Perfetto file as lines of "GROUP / TRACK | FROM-UNTIL NAME ARGUMENTS", sorted.
`>` starts an arrow and `<` ends one. It knows the format by its field numbers alone.
"""
import struct
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any


def fields(data: bytes) -> dict[int, list[Any]]:
    found: dict[int, list[Any]] = defaultdict(list)
    at = 0

    def varint() -> int:
        nonlocal at
        start = at
        while data[at] & 128:
            at += 1
        at += 1
        return sum((byte & 127) << 7 * i for i, byte in enumerate(data[start:at]))

    while at < len(data):
        number, wire = divmod(varint(), 8)
        size = 0 if wire == 0 else 8 if wire == 1 else varint()
        found[number].append(varint() if wire == 0 else data[at:at + size])
        at += size
    return found


def main() -> None:
    texts: dict[tuple[int, int], str] = {}
    tracks = {}
    events: list[tuple[int, int, int, list[str]]] = []
    for packet in map(fields, fields(Path(sys.argv[1]).read_bytes())[1]):
        for table, entries in (fields(packet[12][0]) if packet[12] else {}).items():
            texts.update({(table, entry[1][0]): entry[2][0].decode() for entry in map(fields, entries)})
        tracks.update({track[1][0]: track for track in map(fields, packet[60])})
        for event in map(fields, packet[11]):
            words = [texts[2, name] for name in event[10]] + [f"{struct.unpack('<d', v)[0]:g}" for v in event[44]]
            for argument in map(fields, event[4]):
                value = [*argument[3], *(text.decode() for text in argument[6]), *(texts[29, i] for i in argument[17])]
                words.append(f"{texts[3, argument[1][0]]}={value[0]}")
            words += [">"] * len(event[47]) + ["<"] * len(event[48])
            events.append((packet[8][0], event[9][0], event[11][0], words))

    lines = []
    begun: dict[int, list[tuple[int, list[str]]]] = defaultdict(list)
    for time, kind, uuid, words in sorted(events, key=lambda event: event[0]):
        title = " / ".join(tracks[track][2][0].decode() for track in (*tracks[uuid][5], uuid))
        if kind == 1:
            begun[uuid].append((time, words))
        elif kind == 2:
            start, words = begun[uuid].pop()
            lines.append((title, start, -time, f"{start}-{time} {' '.join(words)}"))
        else:
            lines.append((title, time, -time, f"{time} {' '.join(words)}"))
    if any(begun.values()):
        sys.exit("a slice has no end")
    for title, _, _, line in sorted(lines):
        print(title, "|", line)


if __name__ == "__main__":
    main()
