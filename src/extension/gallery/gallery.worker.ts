import { serveTasks } from '../host/worker-server';
import { describeBudget } from './reading/budget';
import { describeContext } from './reading/context';
import { findPackToShow } from './reading/current-pack';
import { readPage, readThumbnails } from './reading/pages';
import { reviewEvents } from './reading/review';
import { searchPack } from './reading/search';
import { readState } from './reading/state';

const tasks = {
  describeBudget,
  describeContext,
  findPackToShow,
  readPage,
  readState,
  readThumbnails,
  reviewEvents,
  searchPack,
};

export type GalleryTasks = typeof tasks;

serveTasks(tasks);
