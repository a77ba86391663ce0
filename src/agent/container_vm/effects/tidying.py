"""Removes what the serving release does not need. All of it is safe to leave undone, and to do again."""

from __future__ import annotations

from typing import Callable

from ..core.pod import Pod
from ..spec.errors import Failure
from ..spec.release import Declaration
from ..system import proxy_routes
from . import hosts, leftovers, named_volumes, ownership
from .containers import FoundContainer
from .vm import Vm


def tidy(vm: Vm, good: Declaration, pods: list[Pod]) -> None:
    ownership.undo(vm.state)
    if not clear_containers(vm, good, pods):
        raise Failure("transient", "Some containers could not be removed.")
    _free_space(vm, good)


def clear_containers(vm: Vm, good: Declaration, pods: list[Pod]) -> bool:
    """Tells whether it is done. A failed revision's containers stay, with their logs, until the next deploy."""
    ids = {pod.service.id: pod.ids for pod in pods}

    def is_unwanted(found: FoundContainer) -> bool:
        own = ids.get(found.service)
        return found.fingerprint not in good.fingerprints if own is None else found.id not in own

    is_done = vm.state.has_failed or remove_containers(vm, is_unwanted)
    leftovers.sweep(vm)
    return is_done


def clear_failed_containers(vm: Vm, candidate: Declaration) -> None:
    """So that the candidate gets none of their images, secret versions or files."""
    state = vm.state
    good = state.good.fingerprints if state.good else frozenset()
    others = [each for each in vm.containers.ours() if each.fingerprint not in good and each.id not in state.displaced]
    # With nothing to go back to, its own may still run. One that is stuck may need no more than a new start.
    own = [each for each in others if each.label and each.label.revision == candidate.revision]
    own = own if own[:1] == others[:1] else []  # In a revert, they are what has run on unchanged.
    vm.containers.stop_all(own, candidate)
    unwanted = {each.id for each in others if each in own or not each.is_running}
    remove_containers(vm, lambda found: found.id in unwanted)


def _free_space(vm: Vm, good: Declaration) -> None:
    state = vm.state
    vm.volumes.remove_files(keep=good.fingerprints | good.certificates)
    hosts.remove(keep=good.fingerprints)
    proxy_routes.remove_routes(keep=good.fingerprints)
    named_volumes.take_stock(state)
    vm.volumes.unmount(keep=good.mounts)
    in_use = {found.image_id for found in vm.containers.ours()}
    images = {*in_use, *state.good_images.values(), *state.previous_images}
    vm.images.prune(keep=images)
    state.digests = {image: digest for image, digest in state.digests.items() if image in images}


def remove_containers(vm: Vm, is_unwanted: Callable[[FoundContainer], bool]) -> bool:
    """Also forgets how they were made, so that declaring one again gives a new one."""
    state, found = vm.state, vm.containers.all()
    unwanted = [each for each in found if is_unwanted(each)]
    leftovers.note_before_removal(state, unwanted)
    are_gone = vm.containers.remove_all(unwanted)
    known = {each.fingerprint for each in found if not is_unwanted(each)}
    known |= {each.fingerprint for each in (state.good.containers if state.good else []) if each.outlives_deploy}
    # A site's certificate has no container. A candidate's is read anew until that is prepared.
    rollout = state.memory.rollout
    for release in filter(None, [state.good, rollout.declaration if rollout and rollout.is_prepared else None]):
        known |= release.certificates
    state.origins = {fingerprint: origin for fingerprint, origin in state.origins.items() if fingerprint in known}
    for fingerprint in set(vm.secret_env) - known:
        del vm.secret_env[fingerprint]
    return are_gone
