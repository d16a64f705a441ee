import { useMemo } from 'react';
import { previewQuery } from '../../src/language/assist/sample-scope.ts';
import type { Json, Path } from '../../src/model/json.ts';
import type { Preview, SampleSource } from '../../src/views/samples.ts';
import { drawnWorkflow } from '../drawn-workflow.ts';
import { boxAt } from '../graph/editing-state.ts';
import { host } from '../host.ts';
import { useAnswer } from './use-samples.ts';

/** What `value` comes to at a place in a box's step. `place` and `value` count by what they hold, not by identity. */
export function usePreview(
  source: SampleSource | undefined,
  boxId: string,
  place: Path,
  value: Json,
): Preview | undefined {
  const written = JSON.stringify([place, value]);
  const ask = useMemo(
    () =>
      source &&
      (async () => {
        const { path, fields } = boxAt(boxId)!;
        return host.preview(
          source,
          previewQuery(drawnWorkflow(), path, fields, ...(JSON.parse(written) as [Path, Json])),
        );
      }),
    [source, boxId, written],
  );
  return useAnswer(ask);
}
