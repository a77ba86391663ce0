// The story that the demo tells, and what each step has to show.

export interface Step {
  readonly title: string;
  readonly tag: string;
  readonly greeting: string;
  /** What the deploy has to do to the container. */
  readonly outcome: "deploys" | "changes nothing" | "fails";
}

export const steps: Step[] = [
  { title: "Deploy version 1.0", tag: "1.0", greeting: "hello", outcome: "deploys" },
  { title: "Change the image", tag: "2.0", greeting: "hello", outcome: "deploys" },
  { title: "Change one env value", tag: "2.0", greeting: "bonjour", outcome: "deploys" },
  { title: "Change nothing", tag: "2.0", greeting: "bonjour", outcome: "changes nothing" },
  { title: "Deploy an image that crashes", tag: "3.0-broken", greeting: "bonjour", outcome: "fails" },
];
