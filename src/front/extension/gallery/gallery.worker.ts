import { serveTasks } from '../../../support/worker-server';
import { checkBudget, describeBudget, sizeRestoresAlike } from '../../../features/gallery/budget';
import { describeContext } from '../../../features/gallery/context';
import { countRestoresSent, findPackToShow } from '../../../features/gallery/current-pack';
import { readPage, readThumbnails } from '../../../features/gallery/pages';
import { reviewEvents, reviewPins } from '../../../features/gallery/review';
import { findWholeHistory, searchPack } from '../../../features/gallery/search';
import { readBriefing } from '../../../features/gallery/briefing';
import { findOrigin } from '../../../features/gallery/jump';
import { warnOfPins } from '../../../features/transcript/pin-room';

const tasks = {
  checkBudget,
  countRestoresSent,
  describeBudget,
  describeContext,
  findOrigin,
  findPackToShow,
  findWholeHistory,
  readBriefing,
  readPage,
  readThumbnails,
  reviewEvents,
  reviewPins,
  searchPack,
  sizeRestoresAlike,
  warnOfPins,
};

export type GalleryTasks = typeof tasks;

serveTasks(tasks);
