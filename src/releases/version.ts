export interface Version {
  major: number;
  minor: number;
  patch: number;
  /** `rc3`, `test`: sorts below the release itself. */
  prerelease: string;
  /** `k3s1`, `rke2r1`: a distribution's own revision. Image tags write its `+` as `-`. */
  revision: string;
  /** Elemental's `3.12`: a build number, which sorts above the bare version. */
  build: string;
}

export type Distance = 'patch' | 'minor' | 'major';

const VERSION =
  /^v?(\d{1,9})\.(\d{1,9})\.(\d{1,9})(?:-([0-9a-z][0-9a-z.-]*?))??(?:[+-](k3s\d+|rke2r\d+)|\+[0-9a-z.-]+)?$/i;

export function parseVersion(text: string): Version | undefined {
  const [, major, minor, patch, suffix = '', revision = ''] = VERSION.exec(text.trim()) ?? [];
  if (major === undefined) return undefined;
  const isBuild = /^\d+(\.\d+)*$/.test(suffix);
  return {
    major: Number(major),
    minor: Number(minor),
    patch: Number(patch),
    prerelease: isBuild ? '' : suffix.toLowerCase(),
    revision: revision.toLowerCase(),
    build: isBuild ? suffix : '',
  };
}

export function formatVersion({ major, minor, patch, prerelease, revision, build }: Version): string {
  const suffix = prerelease || build;
  return `v${major}.${minor}.${patch}${suffix && `-${suffix}`}${revision && `+${revision}`}`;
}

export function compareVersions(a: Version, b: Version): number {
  return (
    a.major - b.major ||
    a.minor - b.minor ||
    a.patch - b.patch ||
    Number(!a.prerelease) - Number(!b.prerelease) ||
    compareNaturally(a.prerelease, b.prerelease) ||
    compareNaturally(a.build, b.build) ||
    compareNaturally(a.revision, b.revision)
  );
}

/** The most significant part in which two versions differ. */
export function distanceBetween(a: Version, b: Version): Distance {
  if (a.major !== b.major) return 'major';
  return a.minor !== b.minor ? 'minor' : 'patch';
}

/** `1.33` for v1.33.4. */
export function minorOf({ major, minor }: Version): string {
  return `${major}.${minor}`;
}

// Semver compares `rc10` and `rc3` as text and ignores `+k3s2`, so its libraries put real releases in the wrong order.
function compareNaturally(a: string, b: string): number {
  const left = a.match(/\d+|\D+/g) ?? [];
  const right = b.match(/\d+|\D+/g) ?? [];
  for (const [index, part] of left.entries()) {
    const other = right[index];
    if (other === undefined) return 1;
    const order =
      /^\d/.test(part) && /^\d/.test(other)
        ? Number(part) - Number(other)
        : Number(part > other) - Number(part < other);
    if (order) return order;
  }
  return left.length - right.length;
}
