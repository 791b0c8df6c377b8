const DIGEST = /@sha\d+:[0-9a-f]{32,}$/;
const REFERENCE = /^(?:[\w.-]+(?::\d+)?\/)?[a-z0-9][\w.-]*(?:\/[a-z0-9][\w.-]*)*(?::\w[\w.-]{0,127})?$/i;

export function isImageReference(text: string): boolean {
  return REFERENCE.test(text.replace(DIGEST, ''));
}

/** The tag of an image reference; empty if it has none. */
export function tagOf(image: string): string {
  return /:([\w.-]+)$/.exec(image.replace(/@.*/, ''))?.[1] ?? '';
}

/** Whether the reference may mean another build tomorrow. A digest fixes it, whatever its tag. */
export function isMutableImage(image: string): boolean {
  return !DIGEST.test(image) && ['', 'latest'].includes(tagOf(image));
}
