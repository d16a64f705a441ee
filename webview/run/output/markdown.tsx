import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { createContext, useContext, type ReactNode } from 'react';

type OpenLink = (address: string) => void;

const Opener = createContext<OpenLink | undefined>(undefined);

function Link({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  const openLink = useContext(Opener);
  if (!/^https?:\/\//i.test(href)) return children;
  return (
    <a
      href={href}
      title={href}
      onClick={(event) => {
        event.preventDefault();
        event.stopPropagation();
        openLink?.(href);
      }}
    >
      {children}
    </a>
  );
}

/** An answer's headings are rendered as paragraphs, to keep them out of the page's outline. */
const Heading = ({ children }: { children?: ReactNode }): ReactNode => <p className="title">{children}</p>;

const components: Components = {
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
  a: Link,
  // Images become links, since fetching one would leak whatever its URL holds.
  img: ({ src, alt }) => <Link href={src}>{`[image${alt ? `: ${alt}` : ''}]`}</Link>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
};

/** HTML in the text is shown as text. */
export default function Markdown({ text, openLink }: { text: string; openLink: OpenLink }): ReactNode {
  return (
    <Opener.Provider value={openLink}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </ReactMarkdown>
    </Opener.Provider>
  );
}
