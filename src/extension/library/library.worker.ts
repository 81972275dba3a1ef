import { type AddRequest, addToLibrary } from '../../library/add';
import { grantConsent } from '../../library/consent';
import { modName } from '../../library/mods';
import { searchLibrary, type SearchRequest } from '../../library/search';
import { readCatalog, readPassages } from '../../library/store';
import { updateLibrary, type UpdateRequest } from '../../library/update';
import { describeError } from '../../support/errors';
import type { TaskContext } from '../host/worker-protocol';
import { serveTasks } from '../host/worker-server';

const tasks = {
  add: (request: AddRequest, context: TaskContext) => addToLibrary(request, context),
  update: (request: UpdateRequest, context: TaskContext) => updateLibrary(request, context),
  allow: async ({ root, mod, target }: { root: string; mod: string; target: string }, context: TaskContext) => {
    await grantConsent(root, target);
    return updateLibrary({ root, mod, fetch: [target] }, context);
  },
  search: (request: SearchRequest) => searchLibrary(request),
  mods: async (root: string) => (await readCatalog(root))?.mods ?? [],
  passages: ({ root, contentId }: { root: string; contentId: string }) => readPassages(root, contentId),
  /** Why a topic cannot name a mod, if it cannot. */
  checkName: (topic: string) => {
    try {
      modName(topic);
      return undefined;
    } catch (error) {
      return describeError(error);
    }
  },
};

export type LibraryTasks = typeof tasks;

serveTasks(tasks);
