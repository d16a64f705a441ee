type Occupant = (folder: string) => Promise<unknown>;

const occupants = new Set<Occupant>();

/** Has `leave` called for each folder in which work has ended, until the function returned is called. */
export function onVacate(leave: Occupant): () => void {
  occupants.add(leave);
  return () => void occupants.delete(leave);
}

/** Ends what this process keeps running in a folder, such as an agent's MCP servers. */
export async function vacate(folder: string): Promise<void> {
  await Promise.allSettled([...occupants].map((leave) => leave(folder)));
}
