"""What each action does to the world, as effects/ does it to a VM. The agent can die at every `yield`."""

from container_vm.core import actions
from container_vm.core.facts import Problem
from container_vm.core.pod import Member, Pod
from container_vm.spec.errors import Failure
from container_vm.spec.redaction import Redactor

STOPPING_ORDER = {"proxy": 0, "main": 1, "task": 2, "sidecar": 2, "holder": 3}
NO_SECRETS = Redactor()


def prepare(agent, world, action):
    declaration, good = action.declaration, agent.memory.good
    if action.clears_first:
        others = [box for box in world.boxes.values() if not good or box.container.fingerprint not in good.fingerprints]
        own = [box for box in others if box.revision == declaration.revision]
        yield from _stop(agent, world, own)
        _remove(world, [box for box in others if not box.is_running])
    yield world.random.choice([0.05, 0.05, 1, 20] if action.is_candidate else [0.05])
    for image in world.missing_images.intersection(each.image for own in action.services for each in own.containers):
        raise Failure("missing", f"Cannot pull {image}.")
    if action.is_candidate and agent.memory.rollout.phase == "preparing":
        world.watcher.forget_crashes()
    return [_pod(world, action, service) for service in action.services]


def _pod(world, action, service):
    is_accepted = not action.is_candidate and service.main.role == "main"
    members, holder = [], None
    for container in [each for each in service.containers if each.outlives_deploy or not is_accepted]:
        world.require_docker()
        network = holder
        alike = (box for box in world.boxes.values() if box.container.fingerprint == container.fingerprint)
        box = next((box for box in alike if box.holder is network), None)
        box = box or world.create(container, action.declaration.revision, network)
        holder = box if container.role == "holder" else holder
        members.append(Member(container, box.id, "", container.image, "", container.health_check))
    return Pod(service, members, NO_SECRETS, action.declaration)


def swap(agent, world, action):
    world.require_docker()
    if action.is_candidate and (not agent.memory.good or agent.memory.good.is_mixed):
        agent.require_saved()
    yield from _stop(agent, world, [world.boxes[each] for each in action.stop if each in world.boxes])
    for member in action.start:
        yield 0.1
        while world.are_calls_held:
            yield 0.001
        world.require_docker(needs_room=True)
        box = world.boxes.get(member.id)
        if not box:
            raise Failure("transient", f"{member.title} could not start. No such container.")
        if box.holder and not box.holder.is_running:
            raise Failure("final" if action.is_candidate else "transient", f"{member.title} has no network to join.")
        if member.role in ("holder", "proxy"):
            _keep_routes(agent, world, {each.address for each in world.running})
        if not box.is_running:
            world.start(box)
    return action.pod


def _stop(agent, world, boxes):
    for box in sorted(boxes, key=lambda box: STOPPING_ORDER[box.role]):
        if box.is_running:
            world.watcher.note_stop(box)
            agent.leaving.add(box.id)
            _keep_routes(agent, world, {each.address for each in world.running} - {box.address})
            yield 0.01
            box.is_cut_short = box.role == "task"
            yield world.signal(box)
            agent.leaving.discard(box.id)
            world.require_docker()


def _keep_routes(agent, world, addresses):
    _set_routes(agent, world, [route for route in agent.routes if route.address in {*addresses, actions.THIS_VM}])
    world.backends = {proxy: to if to in addresses else "" for proxy, to in world.backends.items()}


def _set_routes(agent, world, routes):
    if routes != agent.routes:
        world.routes = agent.routes = routes


def _remove(world, boxes):
    world.require_docker()
    for box in boxes:
        if box.is_running:
            world.watcher.note_stop(box)
            world.end(box, 137, "is removed")
        del world.boxes[box.id]


def probe(agent, world, action):
    box = world.boxes.get(action.member.id)
    is_ready = box and world.is_ready(box)
    yield world.random.uniform(0.5, 4) if world.clock.now < world.slow_probes_until else 0.01
    world.require_docker()
    if not is_ready:
        return Problem("it refused the connection")
    world.note_pass(box)
    return None


def steer(agent, world, action):
    def still_there():
        boxes = [box for box in world.running if box.id not in agent.leaving]
        return {actions.THIS_VM, *(box.address for box in boxes if action.owners.get(box.address) == box.id)}

    def write_backends(proxy):
        others = {key: to for key, to in world.backends.items() if key[0] != proxy.main.fingerprint}
        own = {
            (proxy.main.fingerprint, key): to if to in still_there() else ""
            for key, (_, to, _) in action.backends.items()
        }
        world.backends = {**others, **own}

    if action.proxies and any(each.service.site or each.service.edition for each in action.switching):
        write_backends(action.proxies[-1])
        yield 0.1
    _set_routes(agent, world, [route for route in action.routes if route.address in still_there()])
    yield 0.01
    world.backends = {each: to if to in still_there() else "" for each, to in world.backends.items()}
    for proxy in action.proxies:
        write_backends(proxy)


def mend_firewall(agent, world, action):
    yield 0.05
    world.is_firewall_whole, world.routes = True, agent.routes


def vet(agent, world, action):
    yield 0.01
    world.require_docker()


def conclude(agent, world, action):
    agent.require_saved()
    yield from tidy(agent, world, action)


def tidy(agent, world, action):
    yield 0.05
    if not agent.memory.failed:
        _remove(world, [box for box in world.boxes.values() if _is_unwanted(box, action)])


def _is_unwanted(box, action):
    pod = next((pod for pod in action.pods if pod.service.id == box.service), None)
    return box.id not in pod.ids if pod else box.container.fingerprint not in action.good.fingerprints


def remove(agent, world, action):
    yield 0.05
    _remove(world, [box for box in world.boxes.values() if box.id in action.ids])


def bring_back(agent, world, action):
    yield from _stop(agent, world, [box for box in world.running if box.id not in action.ids])
    for box in filter(None, map(world.boxes.get, action.ids)):
        yield 0.1
        if not box.is_running and world.is_docker_up and (not box.holder or box.holder.is_running):
            world.start(box)


EFFECTS = {
    actions.Prepare: prepare,
    actions.Swap: swap,
    actions.Probe: probe,
    actions.Steer: steer,
    actions.MendFirewall: mend_firewall,
    actions.Greet: vet,
    actions.Vet: vet,
    actions.Conclude: conclude,
    actions.Tidy: tidy,
    actions.Remove: remove,
    actions.BringBack: bring_back,
}
