"""Shipped weights."""


def locate(name: str) -> str:
    return name
