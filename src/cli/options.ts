import { type Command, Option } from 'commander';
import type { Sources } from '../run/session.js';
import type { GivenSettings } from '../settings/resolve.js';
import type { Setting } from '../settings/setting.js';
import { PREFIXES, SETTING_GROUPS, SETTING_NAMES, type SettingName, SETTINGS } from '../settings/table.js';

/** Gives a command the flags of these settings, or of all, and `--env-file`. */
export function withSettings(command: Command, only: readonly SettingName[] = SETTING_NAMES): Command {
  command.option('--env-file <FILE>', "Variables that win over the environment, such as a run's repro.env");
  for (const [heading, settings] of Object.entries(SETTING_GROUPS)) {
    for (const [name, setting] of Object.entries<Setting>(settings)) {
      if (!only.includes(name as SettingName)) continue;
      const flags = `${setting.short ? `-${setting.short}, ` : ''}--${setting.flag} <${setting.placeholder}>`;
      const standard = setting.default === undefined ? '' : `. Default: ${setting.default}`;
      const description = `${setting.description}${standard} [${PREFIXES[0]}${setting.variable}]`;
      command.addOption(new Option(flags, description).helpGroup(`${heading}:`));
    }
  }
  return command;
}

export function sourcesOf(command: Command): Sources {
  const options = command.opts<Record<string, string | undefined>>();
  const flags: GivenSettings = {};
  for (const name of SETTING_NAMES) {
    const { flag } = SETTINGS[name];
    const value = options[new Option(`--${flag}`).attributeName()];
    if (value !== undefined) flags[name] = { value, where: `--${flag}` };
  }
  return { flags, envFile: options.envFile, program: command.parent?.name() };
}
