import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { create } from 'tar';
import { scratch, writeFile } from '../scratch.js';

export interface Image {
  tags: string[];
  entrypoint?: string[];
}

export const onPath = (name: string) =>
  execFileSync('sh', ['-c', 'command -v "$0" || true', name], { encoding: 'utf8' }).trim();

/** An archive of images that share one layer: busybox, these programs with their libraries, and these scripts. */
export function buildImages(images: Image[], programs: Record<string, string>, scripts: Record<string, string>) {
  const folder = scratch();
  const root = join(folder, 'root');
  const copy = (from: string, to: string) => {
    mkdirSync(dirname(join(root, to)), { recursive: true });
    copyFileSync(from, join(root, to));
  };
  for (const [name, path] of Object.entries({ busybox: onPath('busybox'), ...programs })) {
    copy(path, `bin/${name}`);
    const libraries = execFileSync('sh', ['-c', 'ldd "$0" 2>/dev/null || true', path], { encoding: 'utf8' });
    // A program can ask for the loader though it has no library, and ldd then calls it static.
    const loader = /\/lib\w*\/ld-[\w.-]+/.exec(readFileSync(path).toString('latin1', 0, 8192)) ?? [];
    for (const library of [...(libraries.match(/\/\S+/g) ?? []), ...loader]) copy(library, library);
  }
  const applets = execFileSync(onPath('busybox'), ['--list'], { encoding: 'utf8' }).match(/\S+/g)!;
  for (const name of applets.filter((applet) => applet !== 'busybox')) symlinkSync('busybox', join(root, 'bin', name));
  for (const [path, script] of Object.entries(scripts)) chmodSync(writeFile(root, path, script), 0o755);
  mkdirSync(join(root, 'tmp'));
  create({ sync: true, portable: true, cwd: root, file: join(folder, 'layer.tar') }, ['.']);
  rmSync(root, { recursive: true });
  const digest = createHash('sha256')
    .update(readFileSync(join(folder, 'layer.tar')))
    .digest('hex');
  const manifest = images.map(({ tags, entrypoint }, index) => {
    const config = {
      architecture: process.arch === 'x64' ? 'amd64' : process.arch,
      os: 'linux',
      config: { Env: ['PATH=/bin', 'HOME=/tmp'], Entrypoint: entrypoint },
      rootfs: { type: 'layers', diff_ids: [`sha256:${digest}`] },
    };
    writeFile(folder, `${index}.json`, JSON.stringify(config));
    return { Config: `${index}.json`, RepoTags: tags, Layers: ['layer.tar'] };
  });
  writeFile(folder, 'manifest.json', JSON.stringify(manifest));
  const file = join(folder, 'images.tar');
  create({ sync: true, cwd: folder, file }, ['layer.tar', 'manifest.json', ...manifest.map(({ Config }) => Config)]);
  return file;
}
