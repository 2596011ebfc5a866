<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up'
  import ImagePlus from '@lucide/svelte/icons/image-plus'
  import X from '@lucide/svelte/icons/x'
  import { newKey } from '$lib/api/client'
  import { grow } from '$lib/ui/grow'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { sends } from '../../chat/composer/keys'
  import { prepare } from '../../chat/composer/picture'
  import Picture from '../../chat/pictures/Picture.svelte'
  import type { Visit } from './visit.svelte'

  const { visit, left, onsend }: { visit: Visit; left: number; onsend: () => void } = $props()

  const MOST_PICTURES = 4
  const task = new Task()
  const { draft } = $derived(visit)
  let images = $state<string[]>([])
  let picker: HTMLInputElement
  // Sending the same thing again after a lost reply costs no second turn.
  let last = { content: '', key: '' }
  const ready = $derived(left > 0 && (draft.value.trim() !== '' || images.length > 0))

  const attach = (files: File[]) =>
    task.run(async () => {
      for (const file of files) {
        if (images.length === MOST_PICTURES) throw new Error('A prompt may have 4 pictures.')
        const name = await visit.upload(await prepare(file))
        if (!images.includes(name)) images.push(name)
      }
    })

  const send = () =>
    task.run(async () => {
      const prompt = { text: draft.value, images: [...images] }
      const content = JSON.stringify(prompt)
      if (content !== last.content) last = { content, key: newKey() }
      await visit.send({ ...prompt, key: last.key })
      if (draft.value === prompt.text) draft.value = ''
      images = []
      last = { content: '', key: '' }
      onsend()
    })

  function onkeydown(event: KeyboardEvent) {
    if (!sends(event, matchMedia('(pointer: coarse)').matches)) return
    event.preventDefault()
    if (ready) void send()
  }

  function onpaste(event: ClipboardEvent) {
    if (event.clipboardData?.files.length) void attach([...event.clipboardData.files])
  }

  function picked() {
    void attach([...(picker.files ?? [])])
    picker.value = ''
  }
</script>

{#if task.problem}<div class="problem"><ProblemNote problem={task.problem} /></div>{/if}
<div class="composer">
  {#if images.length}
    <div class="row">
      {#each images as blob (blob)}
        <Picture {blob} small />
        <IconButton
          icon={X}
          label="Remove the picture"
          onclick={() => (images = images.filter((name) => name !== blob))}
        />
      {/each}
    </div>
  {/if}
  <textarea
    aria-label="Message"
    placeholder="Message"
    rows="1"
    bind:value={draft.value}
    {onkeydown}
    {onpaste}
    {@attach grow(() => draft.value)}></textarea>
  <div class="row">
    <input type="file" accept="image/*" multiple hidden bind:this={picker} onchange={picked} />
    <IconButton icon={ImagePlus} label="Attach a picture" disabled={!left} onclick={() => picker.click()} />
    <span class="muted">{left === 1 ? '1 turn' : `${left || 'No'} turns`} left</span>
    <IconButton icon={ArrowUp} label="Send" variant="primary" disabled={!ready} busy={task.busy} onclick={send} />
  </div>
</div>

<style>
  .problem {
    margin-bottom: var(--s2);
  }
  .composer {
    display: grid;
    padding: var(--s1);
    border: 1px solid var(--line);
    border-radius: var(--radius-l);
    background: var(--surface);
  }
  .composer:focus-within {
    border-color: var(--line-strong);
  }
  textarea {
    min-height: var(--tap);
    max-height: 30dvh;
    padding: 10px var(--s3) 0;
    border: 0;
    outline: 0;
    background: none;
    resize: none;
  }
  .row {
    display: flex;
    flex-wrap: wrap;
    gap: var(--s1);
    align-items: center;
  }
  span {
    flex: 1;
    font-size: var(--text-s);
  }
</style>
