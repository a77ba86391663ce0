// The assumptions that no run checks, each with the reason.
import { leftOut, type Assumption } from "./check";

const ASSUMPTIONS = [
  {
    id: "lets-encrypt",
    claim: "Let's Encrypt behaves as Pebble, its makers' server for tests",
    ifWrong: "A domain has no certificate, and apply warns of it",
    reason: "it needs a domain that leads to the VM",
  },
  {
    id: "konlet-accepted",
    claim: "Your project still accepts `gce-container-declaration`",
    ifWrong: "No VM can be made with the konlet runtime",
    reason: "it differs by project and date, and matters only to one that stays on konlet",
  },
  {
    id: "guest-attributes-policy",
    claim: "The API's error names the organization policy that forbids guest attributes",
    ifWrong: "Apply fails with a less helpful message",
    reason: "it needs that policy, under which no other check could run",
  },
  {
    id: "stateful-disk-removal",
    claim: "Google refuses one request that takes a disk out of a group's stateful policy and out of its template",
    ifWrong: "One apply is enough, where the manual gives two",
    reason: "the run has no stateful group, as such a group's disks can outlive a destroy",
  },
  {
    id: "creation-errors",
    claim: "A group that cannot create a VM says why, in `listErrors` or the member's `lastAttempt`",
    ifWrong: "Apply times out, and gives no reason",
    reason: "the run cannot make a zone or a quota run out",
  },
  {
    id: "foreign-image",
    claim: "Google's account for groups needs `roles/compute.imageUser` for a boot image in another project",
    ifWrong: "That grant is not needed",
    reason: "it needs a second project",
  },
  {
    id: "refresh-pace",
    claim: "Google may refresh all of a group's VMs at once, with no regard to their health",
    ifWrong: "The warning about a group of your own that only refreshes overstates the case",
    reason: "the modules' groups never refresh, and two VMs would not show a pace",
  },
  {
    id: "least-roles",
    claim: "The roles that the manual lists for the deployer, and for a retry, are enough",
    ifWrong: "Apply fails, and Google names the permission",
    reason: "the run itself needs more roles than those",
  },
  {
    id: "permission-first",
    claim: "Compute Engine answers 403, not 404, to an account that may not read a resource which does not exist",
    ifWrong: "At a first deploy, a missing permission fails the wait instead of the runner check",
    reason: "the run has one account, which has the permissions",
  },
  {
    id: "token-renewal",
    claim: "A runner's metadata server, or `gcloud`, gives a new token once the last one has expired",
    ifWrong: "The wait ends when the token runs out, and says so",
    reason: "a token lasts longer than the run",
  },
  {
    id: "other-universes",
    claim: "In another universe, project ids have a prefix such as `s3ns:`, and the API is at `compute.UNIVERSE`",
    ifWrong: "The wait calls the wrong host until `computeEndpoint` is set",
    reason: "it needs a project there",
  },
  {
    id: "runners",
    claim: "The wait works on the hosted runners that the manual lists, with the tokens that they get",
    ifWrong: "Apply fails before any change if a program or a token is missing, or during the wait if the token ends",
    reason: "a run shows only the machine that it is started on",
  },
];

export const OUT_OF_REACH: Assumption[] = ASSUMPTIONS.map(({ reason, ...assumption }) => ({
  ...assumption,
  judge: () => leftOut(reason),
}));
