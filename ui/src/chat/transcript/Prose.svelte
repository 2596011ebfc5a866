<script lang="ts">
  import Markdown from '../markdown/Markdown.svelte'
  import Rest from '../Rest.svelte'
  import { Whole } from '../whole.svelte'
  import type { Text } from '../wire'

  const { text, open = false }: { text: Text; open?: boolean } = $props()

  const whole = new Whole(() => text)
  // A reply that streamed in full stays so, although its event holds only the beginning.
  let streamed = $state('')
  $effect.pre(() => {
    if (open) streamed = text.text
    else if (streamed && whole.clipped && !whole.huge) void whole.load()
  })
</script>

<Markdown text={whole.clipped && streamed ? streamed : whole.text} {open} />
<Rest of={whole} />
