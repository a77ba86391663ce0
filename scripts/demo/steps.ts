// The story that the demo tells, and what each step has to show.

export interface Step {
  readonly title: string;
  readonly tag: string;
  readonly greeting: string;
  /** What the deploy has to do to the container. */
  readonly outcome: "deploys" | "changes nothing" | "fails";
  /** With it, no request may fail. */
  readonly overlap?: boolean;
}

const slowStart = { APP_WARM_UP_SECONDS: "5" };

/** The test app's settings, by tag, for the images that the sandbox does not have already. */
export const images: Record<string, Record<string, string>> = {
  "3.0-slow": slowStart,
  "4.0-broken": { ...slowStart, APP_EXIT: "1", APP_LOG: "panic: cannot open /etc/app/config.yaml" },
};

export const steps: Step[] = [
  { title: "Deploy version 1.0", tag: "1.0", greeting: "hello", outcome: "deploys" },
  { title: "Change the image", tag: "2.0", greeting: "hello", outcome: "deploys" },
  { title: "Change one env value", tag: "2.0", greeting: "bonjour", outcome: "deploys" },
  { title: "Change nothing", tag: "2.0", greeting: "bonjour", outcome: "changes nothing" },
  {
    title: "Turn on overlap, and deploy an image that takes 5 s to start",
    tag: "3.0-slow",
    greeting: "bonjour",
    outcome: "deploys",
    overlap: true,
  },
  { title: "Deploy an image that crashes", tag: "4.0-broken", greeting: "bonjour", outcome: "fails", overlap: true },
];
