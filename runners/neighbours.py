"""Whether a cluster's processes can start the driver's own Python and read its files."""

import ipaddress
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

import psutil


def is_loopback(address: str) -> bool:
    host = urlsplit(address if "://" in address else f"//{address}").hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def are_own_ports(ports: Collection[int]) -> bool:
    """Whether this user's processes listen on them all. Localhost may lead to a container or a tunnel."""
    user, listening = psutil.Process().username(), set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.username() == user:
                sockets = process.net_connections("tcp")
                listening |= {each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN}
    return bool(ports) and listening.issuperset(ports)
