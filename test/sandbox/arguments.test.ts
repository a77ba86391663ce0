import { homedir } from "node:os";
import { parseArguments } from "../../scripts/sandbox-arguments";

const parse = (line: string) => parseArguments(line.split(" ").filter(Boolean), "/home/me/app");

test("archives are found from the user's folder, and the command keeps its own options", () => {
  expect(parse("--image a:1=../a=b.tar --image=b=/b.tar --image c=~/c.tar gcloud --image x=y")).toEqual({
    images: { "a:1": "/home/me/a=b.tar", b: "/b.tar", c: `${homedir()}/c.tar` },
    command: ["gcloud", "--image", "x=y"],
  });
  expect(parse("-- bash -l")).toEqual({ images: {}, command: ["bash", "-l"] });
});

test.each([
  ["", "The command to run is missing"],
  ["--image a=a.tar", "The command to run is missing"],
  ["--image", '--image "" is not REFERENCE=ARCHIVE'],
  ["--image a.tar bash", '--image "a.tar" is not REFERENCE=ARCHIVE'],
  ["--image =a.tar bash", '--image "=a.tar" is not REFERENCE=ARCHIVE'],
  ["--image a=1.tar --image a=2.tar bash", "--image names a twice"],
  ["--images a=a.tar bash", "There is no option --images"],
])("%j is refused", (line, message) => expect(() => parse(line)).toThrow(message));
