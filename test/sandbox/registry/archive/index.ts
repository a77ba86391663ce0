import { Image } from "../blob";
import { Reference } from "../reference";
import { choose } from "./choice";
import { dockerChoices } from "./docker-layout";
import { ArchiveFiles, howToSave } from "./files";
import { ociChoices } from "./oci-layout";

/** Reads an image from a `docker save` or OCI archive. Its blobs are files in `directory`. */
export async function readArchive(archive: string, reference: Reference, directory: string): Promise<Image> {
  const files = await ArchiveFiles.unpack(archive, directory);
  // Docker 25 writes both layouts, but may leave an image with no tag out of the OCI one.
  let choices = files.find("index.json") ? ociChoices(files) : [];
  if (choices.length === 0 && files.find("manifest.json")) choices = dockerChoices(files);
  if (choices.length === 0) {
    throw new Error(`it lists no image in an index.json or manifest.json, as from \`docker export\`; ${howToSave}`);
  }
  return choose(choices, reference).read();
}
