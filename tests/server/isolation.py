"""Runs a command where there is no network, and prints each name that it looks up and address that it tries.

Start it in namespaces of its own: `unshare --map-root-user --net --mount python isolation.py COMMAND...`.
Every address is made a local one there, so that each attempt shows as a packet and none can leave.
"""

import json
import socket
import subprocess
import sys
import tempfile
import threading
from ipaddress import ip_address

ALL_PROTOCOLS, IPV4, IPV6 = 0x0003, 0x0800, 0x86DD
UDP, DNS_PORT, BEFORE_THE_QUESTION = 17, 53, 8 + 12


def attempt_in(packet, protocol):
    """The name asked for, or the address outside, or None."""
    if protocol == IPV4:
        target, carried, payload = ip_address(packet[16:20]), packet[9], packet[(packet[0] & 15) * 4 :]
    elif protocol == IPV6:
        target, carried, payload = ip_address(packet[24:40]), packet[6], packet[40:]
    else:
        return None
    if carried == UDP and int.from_bytes(payload[2:4]) == DNS_PORT:
        parts, question = [], payload[BEFORE_THE_QUESTION:]
        while length := question[0]:
            parts.append(question[1 : 1 + length].decode())
            question = question[1 + length :]
        return ".".join(parts)
    return None if target.is_loopback else str(target)


def record(packets, attempts, end):
    while True:
        packet, (_, protocol, *_) = packets.recvfrom(600)
        if packet.endswith(end):
            return
        attempts.add(attempt_in(packet, protocol))


def main():
    in_use = subprocess.run(["ip", "-brief", "link", "show", "up"], capture_output=True, check=True).stdout
    assert not in_use, "This needs a new network namespace."
    with tempfile.NamedTemporaryFile("w") as resolver:
        print("nameserver 127.0.0.1", file=resolver, flush=True)
        subprocess.run(["mount", "--bind", resolver.name, "/etc/resolv.conf"], check=True)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["ip", "route", "add", "local", "default", "dev", "lo"], check=True)
    subprocess.run(["ip", "-6", "route", "add", "local", "default", "dev", "lo"])  # Not every kernel has it.

    packets = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(ALL_PROTOCOLS))
    packets.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**24)
    attempts, end = set(), b"the command has ended"
    recorder = threading.Thread(target=record, args=[packets, attempts, end], daemon=True)
    recorder.start()
    subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
    while recorder.is_alive():
        socket.socket(type=socket.SOCK_DGRAM).sendto(end, ("127.0.0.1", 9))
        recorder.join(0.1)
    print(json.dumps(sorted(attempts - {None})))


if __name__ == "__main__":
    main()
