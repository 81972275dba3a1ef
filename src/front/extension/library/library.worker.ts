import { type AddRequest, addToLibrary } from '../../../features/library/add';
import { grantConsent } from '../../../features/library/consent';
import { faultInModName } from '../../../features/library/mods';
import { removeFromLibrary, type RemoveRequest } from '../../../features/library/remove';
import { searchLibrary, type SearchRequest } from '../../../features/library/search';
import { readCatalog, readPassages } from '../../../features/library/store';
import { updateLibrary, type UpdateRequest } from '../../../features/library/update';
import { useEditorProxy } from '../../../support/proxy';
import { serveTasks, type TaskContext } from '../../../support/worker-server';

const tasks = {
  useEditorProxy,
  add: (request: AddRequest, context: TaskContext) => addToLibrary(request, context),
  remove: (request: RemoveRequest, context: TaskContext) => removeFromLibrary(request, context),
  update: (request: UpdateRequest, context: TaskContext) => updateLibrary(request, context),
  allow: async ({ root, mod, target }: { root: string; mod: string; target: string }, context: TaskContext) => {
    await grantConsent(root, target);
    return updateLibrary({ root, mod, fetch: [target] }, context);
  },
  search: (request: SearchRequest) => searchLibrary(request),
  mods: async (root: string) => (await readCatalog(root))?.mods ?? [],
  passages: ({ root, contentId }: { root: string; contentId: string }) => readPassages(root, contentId),
  checkName: faultInModName,
};

export type LibraryTasks = typeof tasks;

serveTasks(tasks);
