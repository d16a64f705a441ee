import { Type } from '@sinclair/typebox';

const name = Type.String({ minLength: 1 });

/** The fields that agent steps and playbooks share. */
export const equipmentFields = {
  skills: Type.Optional(Type.Array(name, { description: 'The skills that the agent is told to load.' })),
  tools: Type.Optional(
    Type.Array(name, { description: 'The tools or MCP servers that the agent is told to use. It grants none.' }),
  ),
};

export interface NamedEquipment {
  skills?: string[];
  tools?: string[];
}

/** The tools of an agent that only reads. */
export const READING_TOOLS = ['read', 'grep', 'glob'];

/** The paragraphs that follow a prompt. */
export function equipmentNotes({ skills = [], tools = [] }: NamedEquipment): string[] {
  return [
    ...(skills.length > 0 ? [`Load these skills before you begin: ${skills.join(', ')}.`] : []),
    ...(tools.length > 0 ? [`Use these tools for the work: ${tools.join(', ')}.`] : []),
  ];
}
