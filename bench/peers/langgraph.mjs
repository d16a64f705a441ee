import { randomUUID } from 'node:crypto';
import { Annotation, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { measure, works } from './work.mjs';

const checkpointer = SqliteSaver.fromConnString('langgraph.db');
// Outputs gather in the state, since in the other engines any later step can read them.
const State = Annotation.Root({
  outputs: Annotation({ reducer: (all, more) => ({ ...all, ...more }), default: () => ({}) }),
});

await measure(({ shape, kind, ids }) => {
  const graph = new StateGraph(State);
  for (const [index, id] of ids.entries()) {
    graph.addNode(id, async () => ({ outputs: { [id]: await works[kind](id) } }));
    graph.addEdge(shape === 'fan' || index === 0 ? START : ids[index - 1], id);
  }
  const app = graph.compile({ checkpointer });
  return async () => {
    const options = { configurable: { thread_id: randomUUID() }, durability: 'sync', recursionLimit: ids.length + 2 };
    const { outputs } = await app.invoke({ outputs: {} }, options);
    return () => outputs;
  };
});
