/** For ES modules that are not bundled. The command's cached code has no `import()`, so its launcher lends it this. */
export function importModule<Module>(specifier: string): Promise<Module> {
  return import(specifier) as Promise<Module>;
}
