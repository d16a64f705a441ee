export default { id: 'coded', steps: [{ id: 'say', type: 'shell', command: 'echo coded' }] };
