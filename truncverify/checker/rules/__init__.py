"""The rules of proof. Each takes a goal and a step's arguments, and returns goals that together imply it."""

from collections.abc import Callable

from truncverify.checker.goal import Goal
from truncverify.checker.rules import algebraic, boxes, calculus, cover, gamma, instances, logic, unfolding

RULES: dict[str, Callable[..., list[Goal]]] = {
    "unfold": unfolding.unfold,
    "have": logic.have,
    "cases": logic.cases,
    "whole": logic.whole,
    "forget": logic.forget,
    "name": logic.name,
    "substitute": logic.substitute,
    "instance": instances.instance,
    "subtract": algebraic.subtract,
    "square": algebraic.square,
    "expand": algebraic.expand,
    "increasing": calculus.increasing,
    "monotone": calculus.monotone,
    "concave": calculus.concave,
    "stirling": gamma.stirling,
    "recurrence": gamma.recurrence,
    "periodic": calculus.periodic,
    "boxes": boxes.boxes,
    "cover": cover.cover,
}
