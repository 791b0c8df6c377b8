import { homedir } from 'node:os';
import { delimiter, resolve } from 'node:path';
import { InputError, messageOf } from '../errors.js';
import type { Variable } from '../input/envFile.js';
import { didYouMean } from '../input/nearest.js';
import { PREFIXES, SETTING_NAMES, settingNamed, type SettingName, SETTINGS, type Settings } from './table.js';
import type { Variables } from './variables.js';

export interface Given extends Variable {
  /** What a relative path is relative to. Default: the working folder. */
  base?: string;
}

export type GivenSettings = Partial<Record<SettingName, Given>>;

export interface SettingSources {
  flags?: GivenSettings;
  variables: Variables;
  /** Below every variable: the plan's defaults, then the program's. */
  defaults?: GivenSettings;
}

export interface ResolvedSettings {
  values: Settings;
  /** The settings that somebody set, with paths made absolute, and where each was set. */
  given: GivenSettings;
}

export function resolveSettings({ flags = {}, variables, defaults = {} }: SettingSources): ResolvedSettings {
  const values: Record<string, unknown> = {};
  const given: GivenSettings = {};
  for (const name of SETTING_NAMES) {
    const setting = SETTINGS[name];
    const candidates = [
      flags[name],
      variables.find(...PREFIXES.map((prefix) => prefix + setting.variable)),
      defaults[name],
    ];
    const source: Given | undefined = candidates.find((candidate) => candidate?.value.trim());
    const written = source?.value.trim() ?? setting.default;
    if (written === undefined) continue;
    const value = setting.path ? absolute(name, written, source?.base) : written;
    if (source) given[name] = { value, where: source.where };
    try {
      values[name] = setting.parse(value);
    } catch (error) {
      throw new InputError(messageOf(error), source?.where);
    }
  }
  return { values: values as Settings, given };
}

/** Reads settings that are keyed by any of their names, as in a plan, a matrix or a call to `runPlan`. */
export function givenSettings(
  entries: Record<string, string | number | boolean | undefined>,
  locate: (key: string) => string,
  base?: string,
): GivenSettings {
  const given: GivenSettings = {};
  for (const [key, value] of Object.entries(entries)) {
    const name = settingNamed(key);
    const flags = SETTING_NAMES.map((known) => SETTINGS[known].flag);
    if (!name) throw new InputError(`unknown setting "${key}"${didYouMean(key, flags)}`, locate(key));
    if (value !== undefined) given[name] = { value: String(value), where: locate(key), base };
  }
  return given;
}

/** Whether the setting was given a value other than its default. */
export function isChanged({ values, given }: ResolvedSettings, name: SettingName): boolean {
  const { default: standard, parse } = SETTINGS[name];
  return given[name] !== undefined && (standard === undefined || parse(standard) !== values[name]);
}

function absolute(name: SettingName, path: string, base = '.'): string {
  if (/^https?:\/\//i.test(path)) return path;
  const parts = name === 'kubeconfig' ? path.split(delimiter).filter(Boolean) : [path];
  // No shell expands the tilde in an env file, or after `--flag=`.
  return parts.map((part) => resolve(base, part.replace(/^~(?=$|\/)/, homedir()))).join(delimiter);
}
