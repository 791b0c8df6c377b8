import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from 'mocha';
import { create, extract } from 'tar';
import { builtInImage } from '../../src/providers/local/nodes/real/builtInImage.js';
import { findStaticBusybox } from '../../src/providers/local/nodes/real/host.js';
import { processesUnder, scratch, writeFile } from './scratch.js';
import { skipUnless } from './skip.js';

export function needsRealNodes(context: Context) {
  skipUnless(context, process.platform === 'linux' && process.geteuid?.() === 0, 'real nodes need Linux and root');
}

const output = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: 'utf8' });

/** What a node would change if it were not confined. */
export function hostState() {
  const sysctls = [
    'vm/overcommit_memory',
    'vm/panic_on_oom',
    'kernel/panic',
    'kernel/panic_on_oops',
    'kernel/keys/root_maxkeys',
    'kernel/keys/root_maxbytes',
    'kernel/hostname',
    'net/ipv4/ip_forward',
    'net/ipv4/conf/all/route_localnet',
    'net/ipv4/conf/all/rp_filter',
  ];
  const folders = [
    '/var/lib/kubelet',
    '/var/lib/cni',
    '/var/log/pods',
    '/opt/containerd',
    '/etc/cni',
    '/run/netns',
    '/usr/libexec/kubernetes',
  ];
  return {
    sysctls: Object.fromEntries(sysctls.map((name) => [name, readFileSync(`/proc/sys/${name}`, 'utf8')])),
    links: readdirSync('/sys/class/net'),
    routes: output('ip', '-4', 'route', 'show', 'table', 'all') + output('ip', 'rule'),
    firewall: output('iptables-save').replace(/^#.*\n|\[\d+:\d+\]/gm, ''),
    mounts: readFileSync('/proc/self/mounts', 'utf8'),
    folders: folders.filter(existsSync),
  };
}

/** The cluster's own cgroups, and those that an unconfined containerd would make. */
export const cgroupsOf = (id: string) =>
  output('sh', '-c', `find /sys/fs/cgroup -name 'kubecnfm-*' -prune -print -o -name k8s.io -print 2>/dev/null || true`)
    .split('\n')
    .filter((path) => path.includes(`/kubecnfm-${id}-`) || path.endsWith('/k8s.io'));

/** Every process of a workspace's clusters and of their containers, which carry no marker but are in its cgroups. */
export function everyProcess(folder: string, id: string) {
  const marked = processesUnder(folder).map(({ pid }) => pid);
  const [own] = marked.map(cgroupOf).join().match(`/kubecnfm-${id}-\\w+/`) ?? ['no cgroup'];
  const contained = readdirSync('/proc')
    .map(Number)
    .filter((pid) => cgroupOf(pid).includes(own));
  return [...new Set([...contained, ...marked])];
}

export const commandOf = (pid: number) => procFile(pid, 'cmdline').replaceAll('\0', ' ');

const cgroupOf = (pid: number) => procFile(pid, 'cgroup');

function procFile(pid: number, name: string) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** The process of one of a node's programs. */
export function programOf(folder: string, node: string, program: string) {
  const pattern = new RegExp(`^(\\S*/)?${program} .*/nodes/${node}/`);
  const found = processesUnder(folder).find(({ command }) => pattern.test(command));
  if (!found) throw new Error(`${node} runs no ${program}`);
  return found.pid;
}

/** Runs a program in the network namespace of a node's process, and never in the host's. */
export function inNetworkOf(pid: number, ...command: string[]) {
  const namespace = `/proc/${pid}/ns/net`;
  if (readlinkSync(namespace) === readlinkSync('/proc/self/ns/net')) throw new Error(`${pid} is in the host's network`);
  return output('nsenter', `--net=${namespace}`, ...command);
}

/** The built-in image under another name, packed as a user would pack it. */
export function writeImageArchive(file: string, name: string) {
  const cwd = scratch();
  extract({ file: writeFile(cwd, 'built-in.tar', builtInImage(findStaticBusybox()!)), cwd, sync: true });
  const [image] = JSON.parse(readFileSync(join(cwd, 'manifest.json'), 'utf8'));
  writeFile(cwd, 'manifest.json', JSON.stringify([{ ...image, RepoTags: [name] }]));
  create({ file, cwd, sync: true, gzip: true }, ['manifest.json', image.Config, ...image.Layers]);
  return file;
}
