import { invalidField } from "../api/errors";
import type { Json } from "../api/json";
import type { Cloud } from "../cloud";
import { Collection, labelFields } from "../compute/collection";
import type { Images } from "../compute/images";
import { metadataField, schedulingField, serviceAccountsField, tagsField } from "../compute/instance-fields";
import { GLOBAL, REGIONAL } from "../compute/links";
import type { Networks } from "../compute/networks";
import type { ServiceAccounts } from "../services/service-accounts";

interface Parts {
  readonly networks: Networks;
  readonly images: Images;
  readonly accounts: ServiceAccounts;
}

/** Templates have no method that changes them. An image family in one is resolved anew for each VM. */
export function serveTemplates(cloud: Cloud, { networks, images, accounts }: Parts): void {
  const disk = (entry: Json, index: number): Json => {
    const image = entry.initializeParams?.sourceImage;
    if (image) images.resolve(`resource.properties.disks[${index}].initializeParams.sourceImage`, image);
    const defaults = { type: "PERSISTENT", mode: "READ_WRITE", deviceName: `persistent-disk-${index}` };
    return { kind: "compute#attachedDisk", ...defaults, ...entry, index };
  };

  const networkInterface = (nic: Json, index: number, place: string): Json => {
    const subnetwork = nic.subnetwork && cloud.store.resolve("subnetwork", nic.subnetwork, `${place}/subnetworks`);
    return {
      ...nic,
      name: `nic${index}`,
      network: subnetwork?.network ?? networks.linkOf(nic.network, place),
      subnetwork: subnetwork?.selfLink,
      accessConfigs: nic.accessConfigs?.map((config: Json) => ({
        name: "external-nat",
        networkTier: "PREMIUM",
        ...config,
      })),
    };
  };

  new Collection(cloud, { kind: "instanceTemplate", places: [GLOBAL, REGIONAL] })
    .insertable(({ properties = {}, ...fields }, place) => {
      for (const required of ["machineType", "disks", "networkInterfaces"]) {
        if (!properties[required]?.length) throw invalidField(`resource.properties.${required}`, "", "It is required.");
      }
      return {
        ...fields,
        properties: {
          ...properties,
          labels: labelFields(properties.labels).labels,
          metadata: metadataField(properties.metadata),
          tags: { items: tagsField(properties.tags).items },
          scheduling: schedulingField(properties.scheduling),
          serviceAccounts: serviceAccountsField(properties.serviceAccounts, accounts),
          disks: properties.disks.map(disk),
          networkInterfaces: properties.networkInterfaces.map((nic: Json, index: number) =>
            networkInterface(nic, index, place),
          ),
        },
      };
    })
    .deletable();
}
