import { packageExtension } from '../../scripts/vsix.mjs';

export async function setup(project) {
  project.provide('vsix', await packageExtension());
}
