"""Says what keeps an object in memory."""

import gc
import sys
from collections import Counter, deque
from inspect import isroutine


def chain_to(reference):
    """From what a weak reference points to, back to a module or to what Qt holds.

    No worker may run meanwhile: see `live_types` in the benchmark.
    """
    objects = {id(each): each for each in gc.get_objects()}
    held = Counter(id(part) for each in objects.values() for part in gc.get_referents(each))
    # Two more are from `objects` and from the call.
    by_qt = [key for key in objects if sys.getrefcount(objects[key]) > held[key] + 2]
    holders = {}
    for roots in ([id(sys.modules)], by_qt):
        queue = deque(key for key in roots if key not in holders)
        holders |= dict.fromkeys(queue)
        while queue:
            key = queue.popleft()
            for part in map(id, gc.get_referents(objects[key])):
                if part in objects and part not in holders:
                    holders[part] = key
                    queue.append(part)
    names, key = [], id(reference())
    while key in objects:
        each = objects[key]
        names.append(each.__qualname__ if isroutine(each) else type(each).__qualname__)
        key = holders.get(key)
    return " < ".join(names)
