import { capiSettings } from './groups/capi.js';
import { clusterSettings } from './groups/cluster.js';
import { commandSettings } from './groups/command.js';
import { evidenceSettings } from './groups/evidence.js';
import { extensionsSettings } from './groups/extensions.js';
import { giantswarmSettings } from './groups/giantswarm.js';
import { localSettings } from './groups/local.js';
import { realNodesSettings } from './groups/realNodes.js';
import { runSettings } from './groups/run.js';
import { upgradeControllerSettings } from './groups/upgradeController.js';
import type { Setting } from './setting.js';

/** Every setting, under its heading. Flags, variables, help, `.env.example` and `repro.env` all follow from this. */
export const SETTING_GROUPS = {
  Run: runSettings,
  Checks: evidenceSettings,
  Cluster: clusterSettings,
  'Provider local': localSettings,
  'Provider local, with real nodes': realNodesSettings,
  'Provider giantswarm': giantswarmSettings,
  'Provider capi': capiSettings,
  'Providers suc and elemental': upgradeControllerSettings,
  'Provider command': commandSettings,
  'Your own actions and providers': extensionsSettings,
};

type Intersection<Union> = (Union extends unknown ? (member: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type Table = Intersection<(typeof SETTING_GROUPS)[keyof typeof SETTING_GROUPS]>;

export type SettingName = keyof Table;

export type Settings = {
  readonly [Name in SettingName]: Table[Name] extends Setting<infer T>
    ? Table[Name] extends { default: string }
      ? T
      : T | undefined
    : never;
};

export const SETTINGS = Object.assign({}, ...Object.values(SETTING_GROUPS)) as Record<SettingName, Setting>;

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export const PREFIXES = ['KUBECNFM_', 'AWSCNFM_'] as const;

export function variableOf(name: SettingName): string {
  return `${PREFIXES[0]}${SETTINGS[name].variable}`;
}

/** Finds a setting by any of its names: `create-release`, `createRelease` or `KUBECNFM_CREATE_RELEASEVERSION`. */
export function settingNamed(key: string): SettingName | undefined {
  return SETTING_NAMES.find((name) => {
    const { flag, variable } = SETTINGS[name];
    return [name, flag, variable, ...PREFIXES.map((prefix) => prefix + variable)].includes(key);
  });
}
