import { mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { readArchive } from "../archive";
import { Blob, descriptor, digestOf, hostArchitecture, Image, manifestBlob } from "../blob";
import { Entry } from "../image";
import { parseReference } from "../reference";
import { blobsOf, contentOf, multiPlatform, ociImage, ociLayout, writeTar } from "./archives";

let directory: string;
let archive: string;
let one: Image;
let two: Image;

beforeAll(async () => {
  directory = mkdtempSync(join(tmpdir(), "archives-"));
  archive = join(directory, "image.tar");
  [one, two] = [await ociImage("1"), await ociImage("2")];
});
afterAll(() => rmSync(directory, { recursive: true }));

const read = (path: string, reference = "app") =>
  readArchive(path, parseReference(reference), mkdtempSync(join(directory, "unpacked-")));
const load = async (entries: Entry[], reference?: string) => read(await writeTar(archive, entries), reference);
const digests = (blobs: Blob[]) => blobs.map(({ digest }) => digest);
const named = (image: Image, key: string, name: string) => ({
  ...descriptor(image.manifest),
  annotations: { [key]: name },
});
const single = () => ociLayout([descriptor(one.manifest)], blobsOf(one));

describe("an OCI layout", () => {
  test("keeps every digest, gzipped or not, and with ./ before its names", async () => {
    await writeTar(
      archive,
      single().map((entry) => ({ ...entry, name: `./${entry.name}` })),
    );
    expect(digests(blobsOf(await read(archive)))).toEqual(digests(blobsOf(one)));
    writeFileSync(archive, gzipSync(readFileSync(archive), { level: 1 }));
    expect(digests(blobsOf(await read(archive)))).toEqual(digests(blobsOf(one)));
  });

  test.each([
    ["io.containerd.image.name", "docker.io/library/app:", "app:2"],
    ["org.opencontainers.image.ref.name", "ghcr.io/acme/app:", "ghcr.io/acme/app:2"],
    ["org.opencontainers.image.ref.name", "", "any/name:2"],
  ])("with several images is picked from by %s, as in %s2", async (key, prefix, reference) => {
    const entries = [named(one, key, `${prefix}1`), named(two, key, `${prefix}2`)];
    const layout = ociLayout(entries, [...blobsOf(one), ...blobsOf(two)]);
    expect((await load(layout, reference)).manifest.digest).toBe(two.manifest.digest);
    expect((await load(layout, `app@${one.manifest.digest}`)).manifest.digest).toBe(one.manifest.digest);
    await expect(load(layout, "app:3")).rejects.toThrow(`it holds 2 images (${prefix}1, ${prefix}2), and the`);
  });

  test("with one image under two tags, and its signature, goes by any reference", async () => {
    const entries = [
      ...["a:1", "b:1"].map((name) => named(one, "io.containerd.image.name", name)),
      named(two, "io.containerd.manifest.subject", one.manifest.digest),
    ];
    expect((await load(ociLayout(entries, blobsOf(one)))).manifest.digest).toBe(one.manifest.digest);
  });
});

describe("an index of platforms", () => {
  let built: Awaited<ReturnType<typeof multiPlatform>>;
  beforeAll(async () => void (built = await multiPlatform("1")));
  const saved = (...blobs: Blob[]) => load(ociLayout([descriptor(built.index)], [built.index, ...blobs]));
  const listed = ({ manifest }: Image) => JSON.parse(contentOf(manifest).toString()).manifests;
  const everything = () => [built.other, built.own, built.attestation].flatMap(blobsOf);

  test("keeps its digest if it is whole", async () => {
    const image = await saved(...everything());
    expect([image.manifest.digest, image.children.length]).toEqual([built.index.digest, 3]);
  });

  test("loses the platforms whose manifests or layers were not saved", async () => {
    expect(listed(await saved(...blobsOf(built.own)))).toEqual([built.entries[1]]);
    expect(listed(await saved(built.other.manifest, ...blobsOf(built.own)))).toEqual([built.entries[1]]);
  });

  test("may be index.json itself, or lie within another index", async () => {
    expect(listed(await load(ociLayout(built.entries, everything())))).toEqual(built.entries);
    const outer = manifestBlob(built.index.mediaType, { manifests: [descriptor(built.index)] });
    const nested = ociLayout([descriptor(outer)], [outer, built.index, ...everything()]);
    expect(listed(await load(nested))).toEqual(built.entries);
  });

  test("is refused if it was saved on a machine of another kind", async () => {
    await expect(saved(...blobsOf(built.other), ...blobsOf(built.attestation))).rejects.toThrow(
      `\`docker pull --platform linux/${hostArchitecture}\` the image, and save it again`,
    );
  });
});

describe("Docker's older layout", () => {
  const layer = () => gunzipSync(contentOf(one.blobs[2]));
  const layout = (second: Partial<Entry>): Entry[] => [
    { name: "b/layer.tar", ...second },
    { name: "a/layer.tar", content: layer() },
    { name: "c.json", content: JSON.stringify({ rootfs: { diff_ids: [digestOf(layer()), digestOf(layer())] } }) },
    { name: "manifest.json", content: JSON.stringify([{ Config: "c.json", Layers: ["a/layer.tar", "b/layer.tar"] }]) },
  ];

  test("may repeat a layer by a link, beside an empty index.json", async () => {
    const index = { name: "index.json", content: '{"manifests":null}' };
    const { blobs } = await load([...layout({ type: "symlink", linkname: "../a/layer.tar" }), index]);
    expect(digests(blobs.slice(1))).toEqual([digestOf(layer()), digestOf(layer())]);
  });

  test("may have compressed layers", async () => {
    const { blobs } = await load(layout({ content: gzipSync(layer()) }));
    expect(blobs.slice(1).map(({ mediaType }) => mediaType.split(".").pop())).toEqual(["tar", "tar+gzip"]);
  });

  test.each<[string, Partial<Entry>]>([
    ["its b/layer.tar does not match its digest", { content: "damaged" }],
    ["it lacks b/layer.tar", { type: "symlink", linkname: "layer.tar" }],
    ["it lacks b/layer.tar", { type: "symlink", linkname: __filename }],
  ])("is refused if %s", (message, second) => expect(load(layout(second))).rejects.toThrow(message));
});

describe("a bad archive is refused, with a way to mend it", () => {
  test.each<[string, () => Entry[]]>([
    ["it lists no image in an index.json or manifest.json", () => [{ name: "bin/sh", content: "" }]],
    ["its index.json is not JSON", () => [{ name: "index.json", content: "{" }]],
    ["its index.json describes no image", () => [{ name: "index.json", content: '{"manifests":[null]}' }]],
    ["its manifest.json is not a list of images", () => [{ name: "manifest.json", content: "{}" }]],
    ["which the image needs; save the image again", () => single().toSpliced(3, 1)],
    ["does not match its digest; save", () => single().with(3, { ...single()[3], content: "damaged" })],
  ])("%s", (message, entries) => expect(load(entries())).rejects.toThrow(message));

  test.each([
    ["it is not a tar archive", Buffer.from("FROM scratch\n".repeat(100))],
    ["it is not a tar archive", gzipSync("FROM scratch\n")],
    ["it lists no image", Buffer.alloc(0)],
    ["it is compressed with zstd; decompress it", Buffer.from("28b52ffd0000", "hex")],
  ])("%s", async (message, content) => {
    writeFileSync(archive, content);
    await expect(read(archive)).rejects.toThrow(message);
  });

  test("one that is cut short, missing, or a folder", async () => {
    truncateSync(await writeTar(archive, single()), 2700);
    await expect(read(archive)).rejects.toThrow("or is cut short; make one with `docker save");
    await expect(read(join(directory, "none.tar"))).rejects.toThrow("there is no such file");
    await expect(read(directory)).rejects.toThrow("it is a folder; pack an OCI layout with `tar");
  });
});
