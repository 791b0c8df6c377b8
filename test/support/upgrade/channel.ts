export const REPOSITORY = 'kubecnfm.invalid/os';
/** Oldest first, which is not their order as text. */
export const TAGS = ['2.2.0-3.8', '2.2.0-3.9', '2.2.0-3.12'];
export const [OLDEST, MIDDLE, NEWEST] = TAGS.map((tag) => `${REPOSITORY}:${tag}`);

export function entry(image: string, name = `os-${image.split(':').at(-1)}`) {
  const version = `v${image.split(':').at(-1)}`;
  return { metadata: { name }, spec: { version, type: 'container', metadata: { upgradeImage: image } } };
}

export const CHANNEL = [
  entry(NEWEST),
  {
    metadata: { name: 'iso' },
    spec: { version: 'v2.2.0-4.1', type: 'iso', metadata: { uri: 'kubecnfm.invalid/iso:1' } },
  },
  entry(OLDEST),
  entry(MIDDLE),
];
