<script lang="ts">
  import { tick, untrack } from 'svelte'
  import Markdown from '../markdown/Markdown.svelte'
  import { useSought } from '../markdown/sought'
  import Rest from '../Rest.svelte'
  import { Whole } from '../whole.svelte'
  import type { KeptPicture, Text } from '../wire'

  interface Props {
    text: Text & { pictures?: KeptPicture[] }
    open?: boolean
    /** The blobs of the pictures that its turn has shown already. */
    shown?: string[]
  }
  const { text, open = false, shown }: Props = $props()

  const whole = new Whole(() => text)
  // A reply that streamed in full stays so, although its event holds only the beginning.
  let streamed = $state('')
  $effect.pre(() => {
    if (open) streamed = text.text
    else if (streamed && whole.clipped && !whole.huge) void whole.load()
  })

  // What a search found may be in the part that was clipped.
  const sought = useSought()
  $effect(() => {
    if (sought?.words && whole.clipped && !whole.huge) void untrack(whole.load).then(tick).then(sought.found)
  })
</script>

<Markdown text={whole.clipped && streamed ? streamed : whole.text} {open} pictures={text.pictures} {shown} />
<Rest of={whole} />
